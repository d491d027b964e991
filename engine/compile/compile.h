#pragma once

#include "engine/core/monitor.h"
#include "engine/passes/training.h"
#include "engine/runtime/plan.h"
#include "engine/runtime/tuning.h"

#include <set>

namespace vernier {

struct CompileOptions {
    /// If set, the plan is a whole training step for the graph's loss. If not, it computes the graph's outputs.
    std::optional<TrainingRecipe> training;
    Index alignment = 64; ///< A power of two.
    /// For an fp32 graph. Without one, every value keeps the dtype that it was built with.
    std::optional<Policy> policy;
    Sparsity sparsity;
    Frozen frozen;
    std::optional<Index> loss_rows; ///< The most that the loss's kernel holds at a time.
    /// A training plan recomputes until its activations' arena is this small, or as near to that as it can get.
    std::optional<Index> activation_bytes;
    Index bytes_per_recomputed_node =
        0; ///< What each step that is repeated costs elsewhere, and so counts toward that.
    /// Whether it may then also drop what the repetitions start from, and make that again from further back.
    bool recomputes_twice = false;
    bool reuses_memory = true; ///< If not, every tensor has a place of its own. The results are the same.
    bool checks_memory = false;
    KernelTuning tuning;
    /// Parameters that no plan which shares this one's memory updates or reads back. They may be stored in panels.
    std::set<std::string> constant;
    bool fuses = true;                ///< If not, the plan shows the ops as the model was written.
    const Monitor* monitor = nullptr; ///< May ask it to stop.
};

/// The pipeline. Throws an Error if the target cannot run a node: nothing falls back silently.
PlanPtr compile(Graph graph, const Target& target, const CompileOptions& options = {});

} // namespace vernier
