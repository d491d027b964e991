#pragma once

#include "engine/results/checkpoint.h"
#include "engine/results/run_folder.h"

namespace vernier {

/// The finite values of one quantity over some steps. Each is NaN if there are none.
struct Variation {
    double least;
    double mean;
    double most;
};

/// Consecutive steps.
struct Stretch {
    Index first_step = 0;
    Index last_step = 0;
    Index skipped = 0;
    Variation loss;
    Variation grad_norm;
    Variation lr;
    Variation loss_scale;
    Variation tokens_per_second;
    Metrics metrics; ///< Their means.
};

/// What a report says of a run, at a size that does not grow with its steps. All but predicted_bytes is measured.
struct RunSummary {
    std::string name; ///< Its folder's.
    RunOptions options;
    std::string state; ///< "finished", "diverged" or "unfinished"
    TrainResult result;
    std::vector<Stretch> stretches;    ///< A step each, in a short run.
    std::vector<EvalEvent> validation; ///< Evenly spaced, with the first, the last and the lowest.
    std::optional<NonFiniteEvent> diagnosis;
    std::optional<Index> predicted_bytes;
    std::optional<Index> measured_bytes;
    std::vector<Checkpoint> checkpoints;
    fs::path folder;                    ///< Absolute.
    std::optional<Index> planned_steps; ///< If the run has recorded them.

    /// None before its first step.
    [[nodiscard]] std::optional<double> tokens_per_second() const {
        return result.seconds > 0 ? std::optional(static_cast<double>(result.all_tokens) / result.seconds)
                                  : std::nullopt;
    }
};

RunSummary summarize_run(const fs::path& folder);

} // namespace vernier
