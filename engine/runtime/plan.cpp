#include "engine/runtime/plan.h"

#include <fmt/core.h>

#include <algorithm>

namespace vernier {

std::string_view name_of(Arena arena) {
    constexpr std::array names{"weights", "gradients", "optimizer", "activations", "kv_cache"};
    return names.at(static_cast<std::size_t>(arena));
}

std::string Plan::name_of(const Slot& slot) const {
    if (!slot.values.empty()) {
        return graph[slot.values.front()].name;
    }
    const Node& node = graph.nodes()[slot.first_step];
    return fmt::format("{}:{} workspace", node.origin.module, node.op->name());
}

Index Plan::tuned_steps() const {
    return std::ranges::count_if(steps, [](const Step& step) { return !step.kernel.settings.empty(); });
}

Index Plan::total_bytes() const {
    Index total = 0;
    for (const Arena arena : all_arenas) {
        total = checked_sum(total, arenas[arena].bytes);
    }
    return total;
}

bool Plan::is_emulated() const {
    for (Index step = 0; step < std::ssize(steps); ++step) {
        if (is_emulated(step)) {
            return true;
        }
    }
    return false;
}

bool Plan::is_emulated(Index step) const {
    return vernier::is_emulated(graph.nodes()[step].arithmetic, steps[step].kernel, device);
}

DType Plan::multiplied_in(Index step) const {
    return is_emulated(step) ? DType::F32 : graph.nodes()[step].arithmetic.input;
}

double Plan::nominal_seconds(Index step) const {
    return device.nominal_seconds(steps[step].cost, graph.nodes()[step].arithmetic.input);
}

Cost Plan::total_cost() const {
    Cost total;
    for (const Step& step : steps) {
        total.flops += step.cost.flops;
        total.bytes += step.cost.bytes;
    }
    return total;
}

} // namespace vernier
