#pragma once

#include "engine/data/sampler.h"
#include "engine/results/schedule.h"
#include "engine/train/learning_rate.h"
#include "engine/train/open_workload.h"

namespace vernier {

/// How fast and how long a run on the sampler's rows trains.
Schedule schedule_for(const RunConfig& run, Sampler& sampler);

/// A run that has been checked and planned, and has neither taken its memory nor written anything.
struct PreparedRun {
    /// Reads the data, and settles the rows and the rate of each step.
    PreparedRun(const RunOptions& options, Monitor& monitor, const Communicator::Placement& placement = {});
    PreparedRun(const PreparedRun&) = delete;
    PreparedRun& operator=(const PreparedRun&) = delete;
    ~PreparedRun() = default;

    /// Compiles the plans, and binds the weights.
    void plan(Monitor& monitor);
    /// In place of the one that it had been told or had chosen.
    void set_rate(double lr);
    /// The workload's, with the last defaults filled in.
    [[nodiscard]] RunOptions resolved_options() const;

    Index earlier_peak = peak_resident_memory(); ///< Of whatever the process did before.
    Workload workload;
    Sampler sampler;
    Schedule schedule;
    LearningRate rate;
    PlanSet planned; ///< For training and for validation. Its report has the resolved options.
};

} // namespace vernier
