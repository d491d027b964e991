#include "engine/jobs/planning/plan_report.h"

#include "engine/core/units.h"
#include "engine/formats/tuning_file.h"
#include "engine/jobs/planning/explanation.h"

#include <fmt/format.h>

namespace vernier {
namespace {

std::string_view describe_emulation(const Plan& plan) {
    if (!plan.is_emulated()) {
        return "";
    }
    const bool is_partly_native =
        std::ranges::any_of(plan.steps, [](const Step& step) { return step.kernel.is_native; });
    return is_partly_native ? " (part of its arithmetic is emulated)" : " (its arithmetic is emulated)";
}

} // namespace

std::string PlanReport::describe_rows(Index rows) const {
    return options.seq ? fmt::format("{} x {} tokens", rows, *options.seq)
                       : fmt::format("{} example{}", rows, rows == 1 ? "" : "s");
}

std::string PlanReport::describe_ranks() const {
    return options.ranks == 1 ? ""
                              : fmt::format("each of {} ranks{}: ", options.ranks,
                                            options.shard_optimizer ? ", which divide the optimizer" : "");
}

std::string PlanReport::describe_model() const {
    std::string text = fmt::format("{} with {} parameters", family, format_count(parameters));
    if (trained_parameters > 0 && (options.lora || !options.freeze.empty())) {
        text += fmt::format(" ({} trained{})", format_count(trained_parameters),
                            options.lora ? fmt::format(", in adapters of rank {}", *options.lora) : "");
    }
    return text;
}

std::string PlanReport::describe_policy() const {
    std::string text = options.policy.starts_with('{') ? "a policy of your own" : "the policy " + options.policy;
    text += describe_emulation(*plan);
    if (const Index tuned = plan->tuned_steps(); tuned > 0) {
        text += fmt::format(", with {} of its steps tuned", format_count(tuned));
    }
    if (options.tuning.starts_with('{') && load_tuning(options.tuning).keeps_twins) {
        text += fmt::format(", its twins {} as the tuning says", plan->policy.keeps_twins ? "kept" : "cast");
    }
    return text;
}

std::string PlanReport::describe_savings() const {
    std::vector<std::string> parts;
    if (const Explanation why(*plan); !why.repeated.empty()) {
        parts.push_back(
            fmt::format("recomputes activations, for about {:.1f}% more time (predicted)", 100 * why.repeated_share));
    }
    if (const std::optional<Index> rows = plan->loss_rows) {
        parts.push_back(fmt::format("takes the loss in chunks of at most {} tokens", *rows));
    }
    if (pass_rows < options.batch) {
        parts.push_back(fmt::format("takes its rows {} at a time, in {} passes a step", pass_rows, passes()));
    }
    return fmt::format("{}", fmt::join(parts, "; it "));
}

} // namespace vernier
