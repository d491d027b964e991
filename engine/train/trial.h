#pragma once

#include "engine/train/feeder.h"
#include "engine/train/trainer.h"

namespace vernier {

/// A workload's model under another policy, for finding out what a step gives. It has no optimizer, so its weights
/// never change.
class Trial {
public:
    /// The workload's weights are bound. Throws an Error if the plan does not fit in the memory that is available.
    Trial(const Workload& workload, const Policy& policy, Monitor& monitor);

    /// If the gradients overflow, the loss scale backs off and the step is tried again, as far as the floor.
    StepEvent run(Index step, std::span<const Row> rows, Probes* probes = nullptr);
    /// Hands on the last run's gradients, unscaled, in pieces and always in the same order.
    void read_gradients(const std::function<void(std::span<const float>)>& visit);

    [[nodiscard]] LoadedPlan& executable() { return loaded_[0]; }

private:
    QuietMonitor quiet_;
    LoadedModel loaded_;
    Trainer trainer_;
    double loss_scale_ = 1;
};

} // namespace vernier
