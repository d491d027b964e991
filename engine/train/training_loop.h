#pragma once

#include "engine/results/checkpoint.h"
#include "engine/train/diagnosis.h"
#include "engine/train/feeder.h"
#include "engine/train/outliers.h"
#include "engine/train/prepared_run.h"
#include "engine/train/train_monitor.h"
#include "engine/train/trainer.h"
#include "engine/train/training_state.h"

namespace vernier {

/// What ended a run that stopped being finite.
struct Divergence {
    std::string symptom;      ///< "the loss is nan"
    std::vector<Row> rows;    ///< That show it.
    NonFiniteEvent diagnosis; ///< On rank 0.
    bool has_trained = false; ///< Whether any step had changed the weights.
    std::string rate_advice;  ///< If the learning rate is the likely cause, why, and what to do.
};

/// The steps of a run whose weights are loaded, with what watches over them. All that it is given must outlive it.
class TrainingLoop {
public:
    /// For each rank of a group. They take every decision alike, and only rank 0 has a writer. If there is a checkpoint
    /// to start from, its tensors have been restored.
    TrainingLoop(PreparedRun& run, LoadedModel& loaded, const TrainingState& state, RunWriter* writer,
                 const std::optional<Checkpoint>& start, TrainMonitor& monitor, Communicator& group);

    struct Outcome {
        TrainResult result;
        std::optional<Divergence> divergence;
    };

    /// Ends early on request, or with a divergence. The state is then that of the last step that was taken.
    Outcome run();
    /// For a run whose model cannot be saved: writes a checkpoint of its last step, if it has none and that can be
    /// done.
    void rescue();

private:
    void run_steps();
    [[nodiscard]] bool is_out_of_patience() const;
    void take_step(Index step);
    /// Measures the validation loss and writes a checkpoint, where they are due.
    void review();
    /// Unless it is due, only if its validation loss is the lowest so far.
    void write_checkpoint(bool is_due);
    void judge_outlier(StepEvent& event);
    void judge_non_finite(const StepEvent& event, std::span<const Row> rows);
    void diverge(const StepEvent& when, std::string symptom, std::span<const Row> rows,
                 const std::function<Diagnosis()>& diagnose);
    [[nodiscard]] std::string blame_rate() const;
    void record_numerics(const StepEvent& event, std::vector<Probes::Reading> readings);
    /// Whether there was one to measure, and time to do it.
    bool measure_validation();
    void log(const RunEvent& event);

    PreparedRun* run_;
    const LoopConfig* config_;
    LoadedPlan* training_;
    LoadedPlan* evaluation_;
    RunWriter* writer_;
    Checkpoints checkpoints_;
    TrainMonitor* monitor_;
    Communicator* group_;
    const TrainingState* state_;
    Trainer trainer_;
    std::optional<Probes> probes_;
    OutlierWindow losses_;
    OutlierWindow norms_;
    Index overflows_on_floor_ = 0; ///< In a row.
    std::optional<Index> last_checkpoint_;
    Index last_probed_ = 0;
    std::optional<double> first_loss_; ///< With the next, of the finite ones since this process took the run up.
    double latest_loss_ = 0;
    bool warned_of_rounding_ = false;
    TrainResult result_;
    std::optional<Divergence> divergence_;
};

} // namespace vernier
