#pragma once

#include "engine/results/checkpoint.h"
#include "engine/results/run_tail.h"
#include "engine/train/train_monitor.h"

#include <functional>

namespace vernier::views {
class Document;
} // namespace vernier::views

namespace vernier::workbench {

/// What a job does to the document. It is done on the window's thread, and so holds its values by copy.
using Change = std::function<void(views::Document&)>;

/// All that a job can tell the window.
class JobMonitor : public TrainMonitor {
public:
    virtual void show(Change change) = 0;
    /// Which process is writing the run that the job follows.
    virtual void watched(std::optional<int> writer) = 0;

    /// Another process has begun the job's run, which catch_up() then tells from its start.
    virtual void began_elsewhere() {}
    /// Tells what the run has logged since the tail last read it, as if it were happening.
    virtual void catch_up(RunTail& tail) = 0;
    /// Throws if the job is stopped meanwhile.
    virtual void sleep(double seconds) = 0;
};

} // namespace vernier::workbench
