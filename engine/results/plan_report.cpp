#include "engine/results/plan_report.h"

#include "engine/core/units.h"
#include "engine/formats/tuning_file.h"
#include "engine/results/explanation.h"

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
    if (lengths) {
        return fmt::format("{} row{} of {:.0f} tokens on average, unpadded", rows, rows == 1 ? "" : "s",
                           lengths->mean_tokens);
    }
    return options.seq ? fmt::format("{} x {} tokens", rows, *options.seq)
                       : fmt::format("{} example{}", rows, rows == 1 ? "" : "s");
}

std::string PlanReport::describe_ranks() const {
    return options.ranks == 1 ? ""
                              : fmt::format("each of {} ranks{}: ", options.ranks,
                                            options.shard_optimizer ? ", which shard the optimizer (ZeRO-1)" : "");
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
    std::string text = options.policy.value ? "a policy of your own" : "the policy " + options.policy.name;
    text += describe_emulation(*plan);
    if (const Index tuned = plan->tuned_steps(); tuned > 0) {
        text += fmt::format(", with {} of its kernels tuned", format_count(tuned));
    }
    if (options.tuning.value && options.tuning.value->keeps_twins) {
        text +=
            fmt::format(", its low-precision copies {} as the tuning says", plan->policy.keeps_twins ? "kept" : "cast");
    }
    return text;
}

std::string PlanReport::describe_savings() const {
    std::vector<std::string> parts;
    if (const Explanation why(*plan, load); !why.repeated.empty()) {
        parts.push_back(fmt::format("recomputes activations (gradient checkpointing), for about {:.1f}% more time",
                                    100 * why.repeated_share));
    }
    if (const std::optional<Index> rows = plan->loss_rows) {
        parts.push_back(fmt::format("takes the loss in chunks of at most {} tokens", *rows));
    }
    if (has_smaller_micro_batches) {
        parts.push_back(shape.is_ragged()
                            ? fmt::format("takes micro-batches of at most {} tokens", format_count(shape.tokens))
                            : fmt::format("takes its rows {} at a time, in {} micro-batches a step", shape.rows,
                                          load.micro_batches));
    }
    return fmt::format("{}", fmt::join(parts, "; it "));
}

std::string PlanReport::describe_suggestions() const {
    std::string text = suggestions.empty() ? "No narrower type, LoRA or shorter sequence would make it fit."
                                           : "It would fit with any one of these:";
    for (const auto& [flags, bytes] : suggestions) {
        text += fmt::format("\n{:>12}  {}", format_bytes(bytes), flags);
    }
    return text;
}

} // namespace vernier
