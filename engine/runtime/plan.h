#pragma once

#include "engine/graph/graph.h"
#include "engine/precision/decisions.h"
#include "engine/runtime/target.h"

#include <array>
#include <memory>

namespace vernier {

enum class Arena : std::uint8_t { Weights, Gradients, Optimizer, Activations, KvCache };

inline constexpr std::array all_arenas{Arena::Weights, Arena::Gradients, Arena::Optimizer, Arena::Activations,
                                       Arena::KvCache};

std::string_view name_of(Arena arena);

/// One `T` for each arena.
template <class T>
class PerArena {
public:
    T& operator[](Arena arena) { return items_[static_cast<std::size_t>(arena)]; }
    const T& operator[](Arena arena) const { return items_[static_cast<std::size_t>(arena)]; }

private:
    std::array<T, all_arenas.size()> items_{};
};

/// A range of an arena over a range of steps: one rectangle in the picture of memory.
struct Slot {
    Arena arena = Arena::Activations;
    Index offset = 0;
    Index bytes = 0;
    Index first_step = 0;
    Index last_step = 0;
    /// Its tenants in order, each a view of the one before or written over it. None if it is a step's workspace.
    std::vector<ValueId> values;

    [[nodiscard]] bool overlaps(const Slot& other) const {
        return arena == other.arena && offset < other.offset + other.bytes && other.offset < offset + bytes;
    }
};

struct Step {
    KernelChoice kernel;
    Cost cost;
    std::optional<Index> workspace_slot;
};

struct ArenaLayout {
    Index bytes = 0;
    Index live_peak_bytes = 0; ///< No packing could be smaller.
    Index peak_step = 0;
    std::string packing; ///< The greedy order that won.
};

/// What an optimizer step, or a batch of an evaluation, asks of one rank's plan.
struct Load {
    double micro_batches = 1;
    std::optional<Counts> counts; ///< Their mean, if the plan is ragged.
    Index record_tokens = 0;      ///< The length of the record that a token is in, on average.
};

/// All that is decided about a run: what computes what, in which order, and where each byte lives. It is made without
/// weights or a device and shared as a PlanPtr, so what is drawn is what runs.
struct Plan {
    DeviceSpec device;
    Index alignment = 0;
    Index canary_bytes = 0;         ///< On each side of every slot, in a plan that checks its memory as it runs.
    std::optional<Index> loss_rows; ///< The most that a chunk of the loss has, if that was limited.
    Counts capacity;                ///< Of its ragged axes. 0 for those that it lacks.
    bool recomputes_to_fit = false;
    Graph graph;
    Policy policy;
    Decisions decisions;     ///< Why each value has its dtype, and each product its arithmetic.
    std::vector<Step> steps; ///< Step i runs node i of the graph.
    /// On a GPU, every step that is no view, in order. Running the steps one by one gives the same results.
    std::vector<Task> tasks;
    /// On a CPU, the runs of steps that share one loop over the threads, like the optimizer's.
    std::vector<Task> sweeps;
    std::vector<Slot> slots;
    std::vector<Index> slot_of_value;
    PerArena<ArenaLayout> arenas;

    [[nodiscard]] const Slot& slot(ValueId value) const { return slots[slot_of_value[index_of(value)]]; }
    /// The name of its first value, or of the step whose workspace it is.
    [[nodiscard]] std::string name_of(const Slot& slot) const;
    /// The optimizer's steps come last. This is the number of steps before them.
    [[nodiscard]] Index first_optimizer_step() const { return graph.nodes_before_optimizer(); }
    /// Those whose kernel is not set up as by default.
    [[nodiscard]] Index tuned_steps() const;
    [[nodiscard]] Index total_bytes() const;
    /// Of one launch. A Step's own is that of a full plan.
    [[nodiscard]] Cost cost(Index step, const Load& load) const;
    [[nodiscard]] double launches(Index step, const Load& load) const;
    /// Of one run of the whole plan.
    [[nodiscard]] Cost total_cost(const Load& load = {}) const;
    /// A step's time on a GPU by its data sheet, or on a typical CPU. It is for weighing steps against each other.
    [[nodiscard]] double nominal_seconds(Index step, const Load& load = {}) const;
    /// Whether the device only reproduces the rounding of some product, whose type it cannot multiply in. The results
    /// are then those of a device that can, but the speed is not.
    [[nodiscard]] bool is_emulated() const;
    [[nodiscard]] bool is_emulated(Index step) const;
    /// The type whose peak bounds a step: that of its products, or fp32 if they are emulated.
    [[nodiscard]] DType multiplied_in(Index step) const;
};

using PlanPtr = std::shared_ptr<const Plan>;

} // namespace vernier
