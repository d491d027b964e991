#pragma once

#include "engine/data/input_sizes.h"
#include "engine/runtime/plan.h"

namespace vernier {

/// The predicted peaks of a job, over all of its stages.
struct Footprint {
    Index process_bytes = 0; ///< Resident in the host's memory.
    Index device_bytes = 0;  ///< On its card, if it has one.
};

/// The plans share their memory, and take turns with it.
Footprint footprint_of(const std::vector<PlanPtr>& plans, const InputSizes& inputs);

/// What the host holds for this many steps of a training plan: their nodes, kernels and probes.
Index bookkeeping_bytes(Index steps);

} // namespace vernier
