#include "engine/results/plan_report.h"

#include "engine/core/units.h"
#include "engine/formats/tuning_file.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vernier {
namespace {

std::string name_of(const Node& node) {
    return node.origin.module + ":" + std::string(node.op->name());
}

Index bytes_in_own_places(const Plan& plan) {
    Index bytes = 0;
    for (const ValueId id : plan.graph.value_ids()) {
        const Value& value = plan.graph[id];
        const bool is_view = value.producer && plan.graph[*value.producer].op->is_view();
        if (!is_view && plan.slot(id).arena == Arena::Activations) {
            bytes = checked_sum(bytes, round_up(value.type.bytes(), plan.alignment));
        }
    }
    for (const Step& step : plan.steps) {
        bytes = checked_sum(bytes, round_up(step.kernel.workspace_bytes, plan.alignment));
    }
    return bytes;
}

std::string_view describe_emulation(const Plan& plan) {
    if (!plan.is_emulated()) {
        return "";
    }
    const bool is_partly_native =
        std::ranges::any_of(plan.steps, [](const Step& step) { return step.kernel.is_native; });
    return is_partly_native ? " (part of its arithmetic is emulated)" : " (its arithmetic is emulated)";
}

} // namespace

std::string in_any_layer(std::string name) {
    for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
        const std::size_t end = name.find_first_not_of("0123456789", dot + 1);
        if (end > dot + 1 && (end == std::string::npos || name[end] == '.' || name[end] == ':')) {
            name.replace(dot + 1, end - dot - 1, "*");
        }
    }
    return name;
}

std::vector<const Slot*> live_at(const Plan& plan, Index step) {
    std::vector<const Slot*> live;
    for (const Slot& slot : plan.slots) {
        if (slot.arena == Arena::Activations && slot.first_step <= step && step <= slot.last_step) {
            live.push_back(&slot);
        }
    }
    std::ranges::sort(live, {}, [](const Slot* slot) { return std::pair(-slot->bytes, slot); });
    return live;
}

Explanation::Explanation(const Plan& plan, const Load& load)
    : peak_step(plan.arenas[Arena::Activations].peak_step),
      peak_name(name_of(plan.graph.nodes()[peak_step])),
      live(live_at(plan, peak_step)),
      unshared_bytes(bytes_in_own_places(plan)) {
    double repeating = 0;
    double otherwise = 0;
    for (Index step = 0; step < std::ssize(plan.steps); ++step) {
        const Node& node = plan.graph.nodes()[step];
        const bool is_saving = node.origin.recomputed && plan.recomputes_to_fit;
        (is_saving ? repeating : otherwise) += plan.nominal_seconds(step, load);
        if (!is_saving || node.op->is_view()) {
            continue;
        }
        const std::string name = in_any_layer(name_of(node));
        const auto known = std::ranges::find(recomputed, name, &Recomputed::name);
        Recomputed& kind = known != recomputed.end() ? *known : recomputed.emplace_back(Recomputed{name});
        ++kind.steps;
        kind.flops += plan.cost(step, load).flops;
        recomputed_flops += plan.cost(step, load).flops;
        for (const ValueId output : node.outputs) {
            kind.bytes += plan.graph[output].type.bytes();
        }
    }
    std::ranges::sort(recomputed, {}, [](const Recomputed& kind) { return std::pair(-kind.bytes, kind.name); });
    recomputed_share = repeating / otherwise;
}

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
    if (options.tuning.value && options.tuning.value->keeps_low_precision_copies) {
        text += fmt::format(", its low-precision copies {} as the tuning says",
                            plan->policy.keeps_low_precision_copies ? "kept" : "cast");
    }
    return text;
}

std::string PlanReport::describe_savings() const {
    std::vector<std::string> parts;
    if (const Explanation why(*plan, load); !why.recomputed.empty()) {
        parts.push_back(fmt::format("recomputes activations (gradient checkpointing), for about {:.1f}% more time",
                                    100 * why.recomputed_share));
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
                                           : "It would fit with any one of these, in as little as:";
    for (const Suggestion& each : suggestions) {
        text += fmt::format("\n{:>12}  {}", format_bytes(each.needed_bytes), each.flags);
    }
    return text;
}

} // namespace vernier
