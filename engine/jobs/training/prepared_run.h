#pragma once

#include "engine/jobs/data/sampler.h"
#include "engine/jobs/job.h"
#include "engine/jobs/training/learning_rate.h"

namespace vernier {

/// A run that has been checked and planned, and has neither taken its memory nor written anything.
struct PreparedRun {
    /// Reads the data, and settles the rows and the rate of each step.
    PreparedRun(const JobOptions& options, Monitor& monitor, const Communicator::Seat& seat = {});
    PreparedRun(const PreparedRun&) = delete;
    PreparedRun& operator=(const PreparedRun&) = delete;
    ~PreparedRun() = default;

    /// Compiles the plans, and binds the weights.
    void plan();
    /// The job's, with the last defaults filled in.
    [[nodiscard]] JobOptions resolved_options() const;

    Job job;
    Sampler sampler;
    Index steps;
    LearningRate rate;
    std::vector<PlanPtr> plans; ///< For training, and for the held-out loss.
    PlanReport report;          ///< With the resolved options.
};

/// Whether the held-out loss is measured when `step` steps are done.
inline bool evaluates_at(Index step, Index steps, const JobOptions& options) {
    return step == 0 || step == steps || (options.eval_every > 0 && step % options.eval_every == 0);
}

} // namespace vernier
