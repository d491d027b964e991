#pragma once

#include "engine/core/monitor.h"
#include "engine/results/events.h"
#include "engine/results/numerics_record.h"
#include "engine/results/plan_report.h"
#include "engine/results/schedule.h"

namespace vernier {

class TrainMonitor : public Monitor {
public:
    /// The plan that is about to run.
    virtual void planned(const PlanReport& /*report*/) {}
    virtual void scheduled(const Schedule& /*schedule*/) {}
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

} // namespace vernier
