#pragma once

#include "engine/jobs/diagnosis.h"
#include "engine/jobs/learning_rate.h"
#include "engine/jobs/outliers.h"
#include "engine/jobs/run_folder.h"
#include "engine/jobs/sampler.h"
#include "engine/jobs/train.h"
#include "engine/jobs/trainer.h"

namespace vernier {

/// What ended a run that stopped being finite.
struct Divergence {
    std::string symptom;   ///< "the loss is nan"
    std::vector<Row> rows; ///< That show it.
    NonFiniteEvent diagnosis;
    bool has_trained = false; ///< Whether any step had changed the weights.
};

/// The steps of a run whose weights are loaded, with what watches over them. All that it is given must outlive it.
class TrainingLoop {
public:
    TrainingLoop(const JobOptions& options, Sampler& sampler, Executable& training, Executable& evaluation,
                 RunFolder& folder, TrainMonitor& monitor);

    struct Outcome {
        TrainResult result;
        std::optional<Divergence> divergence;
    };

    /// Ends early on request, or with a divergence. The state is then that of the last step that was taken.
    Outcome run(Index steps, const LearningRate& rate);

private:
    void take_step(Index step, double learning_rate);
    void judge_outlier(StepEvent& event);
    void judge_non_finite(const StepEvent& event, std::span<const Row> rows);
    void diverge(const StepEvent& when, std::string symptom, std::span<const Row> rows, Diagnosis diagnosis);
    void record_numerics(const StepEvent& event, std::vector<Probes::Reading> readings);
    std::optional<double> measure_held_out();
    void log(const RunEvent& event);

    const JobOptions* options_;
    Sampler* sampler_;
    Executable* training_;
    Executable* evaluation_;
    RunFolder* folder_;
    TrainMonitor* monitor_;
    Trainer trainer_;
    std::optional<Probes> probes_;
    OutlierWindow losses_;
    OutlierWindow norms_;
    Index overflows_on_floor_ = 0; ///< In a row.
    Index last_surveyed_ = 0;
    bool warned_of_rounding_ = false;
    TrainResult result_;
    std::optional<Divergence> divergence_;
};

} // namespace vernier
