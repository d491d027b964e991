#pragma once

#include "engine/data/dataset.h"
#include "engine/results/events.h"
#include "engine/runtime/probes.h"
#include "engine/train/feeder.h"

namespace vernier {

struct Diagnosis {
    NonFiniteEvent event;
    std::vector<Probes::Reading> readings; ///< Of the micro-batch that it was found in.
};

/// Writes its inputs to the plan.
using Feed = std::function<void(const MicroBatch&)>;

/// Replays the forward and backward phases over `rows` with probes, and says which tensor first stops being finite,
/// on which rows, and why. It changes no weight and no optimizer state. The step and the fix are left to the caller.
Diagnosis diagnose(LoadedPlan& executable, std::span<const Row> rows, const Feed& feed);

/// The same, for an evaluation plan.
Diagnosis diagnose_evaluation(LoadedPlan& executable, std::span<const Row> rows);

} // namespace vernier
