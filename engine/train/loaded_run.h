#pragma once

#include "engine/models/export.h"
#include "engine/train/run_inputs.h"
#include "engine/train/training_loop.h"

namespace vernier {

/// A planned run with its weights loaded. Each rank of the group makes one, and all that it is given must outlive it.
class LoadedRun {
public:
    /// Throws an Error if the ranks have not all planned the same run.
    LoadedRun(PreparedRun& run, const RunInputs& inputs, TrainMonitor& monitor, Communicator& group);

    /// Takes the steps that are left after the checkpoint, or else all, and saves the model. Rank 0 holds the lock.
    TrainResult finish(const std::optional<Checkpoint>& start);

private:
    [[nodiscard]] WeightSource weights_of(const TrainingState& state) const;
    /// An earlier step's, if those are the better result.
    [[nodiscard]] WeightSource weights_to_keep(const TrainingState& state, TrainResult& result) const;
    void save(const TrainingState& state, TrainResult& result);
    [[nodiscard]] Error explain(const TrainingState& state, TrainingLoop::Outcome& outcome);

    PreparedRun* run_;
    TrainMonitor* monitor_;
    Communicator* group_;
    ExportOptions saving_;
    std::unique_ptr<LoadedModel> loaded_;
    std::unique_ptr<RunWriter> writer_; ///< On rank 0.
};

} // namespace vernier
