#pragma once

#include "engine/data/dataset.h"
#include "engine/jobs/runs/events.h"
#include "engine/runtime/probes.h"

namespace vernier {

struct Diagnosis {
    NonFiniteEvent event;
    std::vector<Probes::Reading> readings; ///< Of the pass that it was found in.
};

/// Writes the inputs of one pass, counted from 0, to the executable.
using FeedPass = std::function<void(Index pass)>;

/// Replays the forward and backward phases over `rows` with probes, and says which tensor first stops being finite,
/// on which rows, and why. It changes no weight and no optimizer state. The step and the fix are left to the caller.
Diagnosis diagnose(Executable& executable, std::span<const Row> rows, const FeedPass& feed_pass);

/// The same, for an evaluation plan.
Diagnosis diagnose_evaluation(Executable& executable, std::span<const Row> rows);

/// The tensor, the phase, the rows and the cause, in a few sentences.
std::string describe(const NonFiniteEvent& diagnosis);

} // namespace vernier
