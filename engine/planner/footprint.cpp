// The sizes here are fitted to measured peaks. tests/benchmarks/memory.py shows the prediction beside them.

#include "engine/planner/footprint.h"

#include "engine/core/units.h"
#include "engine/runtime/transfer.h"

#include <algorithm>

namespace vernier {
namespace {

/// Code, libraries and stacks.
constexpr Index program_bytes = 18 * mebibyte;
/// NVIDIA's driver and libraries, in the host's memory. This is an allowance, and has not been measured.
constexpr Index driver_bytes = 1024 * mebibyte;

/// Its JSON is parsed whole.
Index tokenizer_bytes(const InputSizes& inputs) {
    constexpr Index per_token = 370;
    return 2 * inputs.tokenizer_file + per_token * inputs.vocabulary;
}

/// The text in flight is also held as records and as tokens.
Index reading_bytes(const InputSizes& inputs) {
    return tokenizer_bytes(inputs) + 3 * inputs.in_flight + inputs.dataset * 3 / 2;
}

/// The rows are listed once, two steps' are copied out, and a quarter of the tokenizer's memory stays with the heap.
/// Tokens that grow in memory pin more of the heap.
Index bytes_left_from_reading(const InputSizes& inputs) {
    constexpr Index per_row = 4;
    constexpr Index per_step_token = 16;
    return inputs.dataset + (inputs.is_mapped ? mebibyte : 2 * inputs.in_flight) + per_row * inputs.rows +
           per_step_token * inputs.step_tokens + tokenizer_bytes(inputs) / 4;
}

/// Weights are loaded and saved a block at a time, which is held in a few types at once.
Index transfer_bytes(const Graph& graph) {
    constexpr Index per_element = 9;
    Index largest = 0;
    for (const ValueId id : graph.sources(Role::Parameter)) {
        largest = std::max(largest, graph[id].type.shape.elements());
    }
    return per_element * std::min(largest, block_elements);
}

/// The last huge page of an arena is resident whole.
Index with_huge_pages(Index arena_bytes) {
    return checked_sum(arena_bytes, std::min(arena_bytes / 50, 2 * mebibyte));
}

/// A plan with no optimizer has no probes either.
Index bookkeeping_of(const Plan& plan) {
    constexpr Index per_step = 4500;
    const Index steps = std::ssize(plan.steps);
    return plan.first_optimizer_step() < steps ? bookkeeping_bytes(steps) : per_step * steps;
}

Index library_bytes(const Plan& plan) {
    Index most = 0;
    for (const Step& step : plan.steps) {
        most = std::max(most, step.kernel.library_bytes);
    }
    return most;
}

} // namespace

Index bookkeeping_bytes(Index steps) {
    constexpr Index per_step = 11000;
    return per_step * steps;
}

Footprint footprint_of(const std::vector<PlanPtr>& plans, const InputSizes& inputs) {
    Index in_arenas = 0;
    const PerArena<Index> arenas = Memory::arena_bytes(plans);
    for (const Arena arena : all_arenas) {
        in_arenas = checked_sum(in_arenas, arenas[arena]);
    }
    const bool on_card = plans.front()->device.card.has_value();
    Index running = checked_sum(transfer_bytes(plans.front()->graph) + bytes_left_from_reading(inputs),
                                on_card ? driver_bytes : with_huge_pages(in_arenas));
    for (const PlanPtr& plan : plans) {
        running += bookkeeping_of(*plan);
    }
    running += library_bytes(*plans.front());
    return {program_bytes + inputs.arrays + std::max(running, reading_bytes(inputs)),
            on_card ? checked_sum(in_arenas, Card::context_bytes + Card::library_bytes) : 0};
}

} // namespace vernier
