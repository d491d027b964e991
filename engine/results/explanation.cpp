#include "engine/results/explanation.h"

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
        const auto known = std::ranges::find(repeated, name, &Repeated::name);
        Repeated& kind = known != repeated.end() ? *known : repeated.emplace_back(Repeated{name});
        ++kind.steps;
        kind.flops += plan.cost(step, load).flops;
        repeated_flops += plan.cost(step, load).flops;
        for (const ValueId output : node.outputs) {
            kind.bytes += plan.graph[output].type.bytes();
        }
    }
    std::ranges::sort(repeated, {}, [](const Repeated& kind) { return std::pair(-kind.bytes, kind.name); });
    repeated_share = repeating / otherwise;
}

} // namespace vernier
