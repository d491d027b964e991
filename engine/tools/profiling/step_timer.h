#pragma once

#include "engine/backends/timed_device.h"
#include "engine/data/sampler.h"
#include "engine/train/feeder.h"
#include "engine/train/trainer.h"

namespace vernier {

/// The steps of a training plan that launch a kernel, in the order in which so many micro-batches and the optimizer run
/// them.
std::vector<Index> launch_order(const Plan& plan, Index micro_batches);

/// Throws an Error for --check-memory, under which no time means anything.
void refuse_memory_checks(const RunOptions& options);
/// Says so if the options have several ranks, of which only one is about to be timed.
void warn_if_timed_alone(const RunOptions& options, Monitor& monitor);

/// A workload's training plan on its device, for taking one step again and again. The learning rate is zero, so each
/// time is the same work.
class StepTimer {
public:
    /// `plans` are from prepare(), with training's first. The rows are those of the run's first step that has
    /// targets, or random ids if the workload has no data.
    StepTimer(const Workload& workload, const PlanSet& plans, Monitor& monitor);

    /// Takes steps until the memory has been touched and the loss scale has settled. Returns the last.
    StepEvent warm_up();
    /// As `train` takes it.
    StepEvent step();
    /// Its kernels are those of launch_order().
    Timeline timed_step();
    /// Writes the first micro-batch's inputs, for a caller that then runs the steps before the optimizer's by itself.
    [[nodiscard]] Executable& begin_micro_batch();

    [[nodiscard]] Index micro_batches() { return std::ssize(micro_batches_of(rows_, loaded_[0].shape())); }
    /// Of those very rows.
    [[nodiscard]] Load load();

private:
    Monitor* monitor_;
    Dataset random_data_;
    std::optional<Sampler> sampler_;
    std::vector<Row> rows_;
    LoadedModel loaded_; ///< On a TimedDevice.
    Trainer trainer_;
};

} // namespace vernier
