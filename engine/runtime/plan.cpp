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

Cost Plan::cost(Index step, const Load& load) const {
    const Node& node = graph.nodes()[step];
    if (!load.counts || node.op->is_view()) {
        return steps[step].cost;
    }
    Counts counts = node.op->is_within_records() ? Counts{load.record_tokens} : *load.counts;
    counts.sequence_tokens = counts.tokens; // How much they share is not known.
    const Signature types = graph.signature(node).in_use(counts);
    const double times = static_cast<double>(load.counts->tokens) / static_cast<double>(counts.tokens);
    return {times * node.op->flops(types), times * node.op->bytes(types)};
}

double Plan::launches(Index step, const Load& load) const {
    return graph.nodes()[step].origin.phase == Phase::Optimizer ? 1 : load.micro_batches;
}

double Plan::nominal_seconds(Index step, const Load& load) const {
    return device.nominal_seconds(cost(step, load), graph.nodes()[step].arithmetic.input);
}

Cost Plan::total_cost(const Load& load) const {
    Cost total;
    for (Index step = 0; step < std::ssize(steps); ++step) {
        const Cost each = cost(step, load);
        total.flops += each.flops;
        total.bytes += each.bytes;
    }
    return total;
}

} // namespace vernier
