#pragma once

#include "engine/jobs/planning/plan_report.h"
#include "engine/jobs/runs/events.h"
#include "engine/jobs/runs/numerics_record.h"
#include "engine/runtime/communicator.h"

namespace vernier {

class TrainMonitor : public Monitor {
public:
    /// The plan that is about to run.
    virtual void planned(const PlanReport& /*report*/) {}
    /// The run's folder is as it was after this many steps, and the next is about to be taken.
    virtual void began(const fs::path& /*run*/, Index /*steps_done*/) {}
    virtual void logged(const RunEvent& /*event*/) {}
    virtual void probed(const NumericsRecord& /*record*/) {}
    virtual void checkpointed(const fs::path& /*run*/) {}
    /// Called before each step. It holds the run up for as long as it does not return.
    virtual void wait_while_paused() {}
    /// The process's peak resident size, once the run has saved its model.
    virtual void measured(Index /*peak_bytes*/) {}
};

/// All measured.
struct TrainResult {
    Index steps = 0;
    Index skipped_steps = 0;
    bool emulated = false;      ///< See Plan::is_emulated().
    bool stopped = false;       ///< On request, before the last step. It can be resumed.
    std::optional<double> loss; ///< Of the last step that had targets.
    std::optional<double> first_held_out_loss;
    std::optional<double> held_out_loss; ///< Of the saved model.
    Index tokens = 0;
    double seconds = 0;                  ///< In the steps.
    fs::path model;                      ///< Or the adapter.
    std::string_view counted = "tokens"; ///< What the targets are called.

    void add(const RunEvent& event);
};

/// Fine-tunes, writing the run's folder as it goes. Nothing is written until the options, the data and the weights
/// have all been accepted. If the run stops being finite, it saves the last good weights, logs a diagnosis, and throws
/// an Error that repeats it.
TrainResult train(const JobOptions& options, TrainMonitor& monitor);

/// Goes on with the run in `options.out` from its last sound checkpoint, or else from its start. With the options of
/// options_to_resume(), it ends with the very weights that an unbroken run would have.
TrainResult resume(const JobOptions& options, TrainMonitor& monitor);

// The same, on each rank of a group that has as many as the options say. Only rank 0 writes, and only its result is
// whole. After any Error but a SharedError, the other ranks may wait for this one for ever.
TrainResult train_on(Communicator& group, const JobOptions& options, TrainMonitor& monitor);
TrainResult resume_on(Communicator& group, const JobOptions& options, TrainMonitor& monitor);

} // namespace vernier
