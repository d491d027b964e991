#pragma once

#include "app/workbench/job_runner.h"
#include "engine/tools/export.h"

#include <QCoreApplication>

namespace vernier {
struct Generation;
} // namespace vernier

namespace vernier::workbench {

/// The engine's jobs, as work for a JobRunner.
class Tasks {
    Q_DECLARE_TR_FUNCTIONS(Tasks)

public:
    static JobRunner::Work plan(const RunOptions& options, const std::string& mode = "train");
    static JobRunner::Work plan_unfused(const PlanReport& fused);
    /// Reads a run's logs through the tail, which is then at their end, and plans with its options.
    static JobRunner::Work open_run(const std::shared_ptr<RunTail>& tail);
    static JobRunner::Work train(const RunOptions& options, bool resumes = false);
    static JobRunner::Work estimate(const RunOptions& options);
    static JobRunner::Work export_run(const fs::path& run, const ExportRequest& request);
    /// Passes over the form's options that are for training.
    static JobRunner::Work generate(const RunOptions& form);
    /// Replies after these turns, each of which is a message and its reply.
    static JobRunner::Work chat(const RunOptions& form, const std::vector<std::pair<std::string, std::string>>& turns);
    /// With no `choices`, on the rows that the run held out.
    static JobRunner::Work score(const RunOptions& form, const fs::path& run, const std::string& choices);
    /// It leaves the winner in `lr`.
    static JobRunner::Work race(const RunOptions& options, const std::shared_ptr<double>& lr);
    static JobRunner::Work search(const RunOptions& options);
    static JobRunner::Work parity(const RunOptions& options);
    static JobRunner::Work demo(const std::string& name, const fs::path& folder);

private:
    static QString describe(const Generation& result);
};

} // namespace vernier::workbench
