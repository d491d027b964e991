#pragma once

#include "engine/jobs/training/training_loop.h"
#include "engine/models/export.h"

namespace vernier {

/// A planned run with its weights loaded. Each rank of the group makes one, and all that it is given must outlive it.
class LoadedRun {
public:
    /// Throws an Error if the ranks have not all planned the same run.
    LoadedRun(PreparedRun& run, TrainMonitor& monitor, Communicator& group);

    /// Takes the steps that are left after the checkpoint, or else all, and saves the model. Rank 0 holds the lock.
    TrainResult finish(const std::optional<Checkpoint>& start);

private:
    [[nodiscard]] WeightSource weights_of(const TrainingState& state) const;
    void conclude(TrainingLoop::Outcome& outcome, const WeightSource& weights);

    PreparedRun* run_;
    TrainMonitor* monitor_;
    Communicator* group_;
    ExportOptions saving_;
    std::unique_ptr<LoadedModel> loaded_;
    std::unique_ptr<RunWriter> writer_; ///< On rank 0.
};

} // namespace vernier
