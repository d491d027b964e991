#pragma once

#include "app/workbench/job_runner.h"
#include "engine/tools/export.h"

#include <QCoreApplication>

namespace vernier::workbench {

/// The engine's jobs, as work for a JobRunner.
class Tasks {
    Q_DECLARE_TR_FUNCTIONS(Tasks)

public:
    /// If only the data is at fault, it still shows the plan without that, and then fails.
    static JobRunner::Work plan(const RunOptions& options);
    static JobRunner::Work plan_for(const RunOptions& options, const std::string& mode);
    static JobRunner::Work plan_unfused(const PlanReport& fused);
    static JobRunner::Work weigh_ways(const RunOptions& options, const std::string& mode);
    static JobRunner::Work download(const std::string& model);
    /// Reads a run's logs through the tail, which is then at their end, and plans with its options.
    static JobRunner::Work open_run(const std::shared_ptr<RunTail>& tail);
    static JobRunner::Work train(const RunOptions& options, bool resumes = false);
    static JobRunner::Work estimate(const RunOptions& options);
    static JobRunner::Work foresee_export(const fs::path& run, const ExportRequest& request);
    static JobRunner::Work export_run(const fs::path& run, const ExportRequest& request);
    /// With no `choices`, on the rows that the run held out.
    static JobRunner::Work score(const RunOptions& form, const fs::path& run, const std::string& choices);
    static JobRunner::Work race(const RunOptions& options);
    static JobRunner::Work search(const RunOptions& options);
    static JobRunner::Work parity(const RunOptions& options);
    static JobRunner::Work demo(const std::string& name, const fs::path& folder);
};

} // namespace vernier::workbench
