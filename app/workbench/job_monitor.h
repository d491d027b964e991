#pragma once

#include "engine/formats/report/document.h"
#include "engine/results/checkpoint.h"
#include "engine/results/run_summary.h"
#include "engine/results/run_tail.h"
#include "engine/tools/checks/parity.h"
#include "engine/tools/data_preview.h"
#include "engine/tools/profiling/profile.h"
#include "engine/tools/tuning/tune_precision.h"
#include "engine/train/train_monitor.h"
#include "views/findings_kind.h"

namespace vernier::workbench {

/// All that a job can tell the window.
class JobMonitor : public TrainMonitor {
public:
    virtual void searched(const SearchResult& result) = 0;
    /// The next piece of what a model generates.
    virtual void wrote(std::string_view text) = 0;
    virtual void compared(const ParityResult& result) = 0;
    virtual void previewed(const DataPreview& preview) = 0;
    /// `file` is empty unless the user chose it.
    virtual void calibrated(const std::optional<Calibration>& calibration, const std::string& file) = 0;
    virtual void profiled(const Profile& profile) = 0;
    virtual void found(views::FindingsKind kind, const report::Section& findings) = 0;
    /// Which process is writing the run that the job follows.
    virtual void watched(std::optional<int> writer) = 0;
    virtual void summarized(const RunSummary& run) = 0;

    /// Another process has begun the job's run, which catch_up() then tells from its start.
    virtual void began_elsewhere() {}
    /// Tells what the run has logged since the tail last read it, as if it were happening.
    virtual void catch_up(RunTail& tail) = 0;
    /// Throws if the job is stopped meanwhile.
    virtual void sleep(double seconds) = 0;
};

} // namespace vernier::workbench
