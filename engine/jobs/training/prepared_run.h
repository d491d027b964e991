#pragma once

#include "engine/jobs/data/sampler.h"
#include "engine/jobs/job.h"
#include "engine/jobs/training/learning_rate.h"
#include "engine/jobs/training/schedule.h"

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

    Index earlier_peak = peak_resident_memory(); ///< Of whatever the process did before.
    Job job;
    Sampler sampler;
    Schedule schedule;
    LearningRate rate;
    std::vector<PlanPtr> plans; ///< For training, and for the held-out loss.
    PlanReport report;          ///< With the resolved options.
};

} // namespace vernier
