#include "engine/planner/policy_review.h"

#include "engine/core/rounding.h"

#include <fmt/core.h>

#include <algorithm>

namespace vernier {

std::vector<std::string> review_optimizer_types(const Plan& plan) {
    const Graph& graph = plan.graph;
    std::vector<std::string> sentences;
    const auto lacks_range = [](const Value& value) {
        return value.meaning.kind == Meaning::Variance &&
               format_of(value.type.dtype).least_exponent > format_of(DType::F32).least_exponent;
    };
    if (const auto variance = std::ranges::find_if(graph.values(), lacks_range); variance != graph.values().end()) {
        sentences.push_back(fmt::format("{} is {}, in which the squares of small gradients underflow and make AdamW's "
                                        "updates far too large; use bf16 or fp32 for optimizer_state",
                                        variance->name, name_of(variance->type.dtype)));
    }
    const auto is_dithered = [&](const Update& update) {
        const Value& state = graph[update.state];
        return size_of(state.type.dtype) == 2 &&
               (state.role == Role::OptimizerState || (state.role == Role::Parameter && !plan.policy.masters));
    };
    const bool trains = plan.first_optimizer_step() < std::ssize(plan.steps);
    if (plan.policy.stochastic && trains && std::ranges::none_of(graph.updates(), is_dithered)) {
        sentences.emplace_back("stochastic rounding has no effect, because the optimizer works only on fp32 tensors");
    }
    return sentences;
}

} // namespace vernier
