#pragma once

#include "engine/runtime/plan.h"

namespace vernier {

/// The predicted peaks of a job, over all of its stages.
struct Footprint {
    Index process_bytes = 0; ///< Resident in the host's memory.
    Index device_bytes = 0;  ///< On its card, if it has one.
};

/// What a job reads before it has any arenas.
struct InputSizes {
    Index tokenizer_file = 0; ///< 0 unless it tokenized.
    Index vocabulary = 0;     ///< Likewise.
    Index in_flight = 0;      ///< The text that is being tokenized at one time.
    Index dataset = 0;        ///< The tokens that are then held in memory.
    bool is_mapped = false;   ///< Others are in a mapped file.
    Index rows = 0;
    Index step_tokens = 0; ///< In the rows of one step.
    Index arrays = 0;      ///< A network's data, which is all resident once it has been checked.
};

/// The plans share their memory, and take turns with it.
Footprint footprint_of(const std::vector<PlanPtr>& plans, const InputSizes& inputs);

/// What the host holds for this many steps of a training plan: their nodes, kernels and probes.
Index bookkeeping_bytes(Index steps);

} // namespace vernier
