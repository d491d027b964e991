#pragma once

#include "app/workbench/job_runner.h"

#include <QCoreApplication>

class QProcess;

namespace vernier::workbench {

/// Work with runs that other processes write.
class Detached {
    Q_DECLARE_TR_FUNCTIONS(Detached)

public:
    /// Has `vernier` train in a session of its own, which outlives the window. The work ends when the run has begun.
    static JobRunner::Work start(const RunOptions& options);
    /// Has `vernier` start the options' ranks, and tells what their run logs. The work ends with them, and they with
    /// the window.
    static void train_on_ranks(const RunOptions& options, bool resumes, JobMonitor& monitor);
    /// Tells what the run logs from here on, and who is writing it. The work never ends by itself. With `has_writer`,
    /// the run's end is told even if it came before the first look.
    static JobRunner::Work follow(RunTail tail, bool has_writer = false);
    /// Whether the process may be interrupted. A workbench may not, since that would close it.
    static bool can_stop(int writer);
    /// As Ctrl-C in its terminal would.
    static void stop(const fs::path& run);

private:
    static QString find_command();
    static void prepare(QProcess& process, const std::vector<std::string>& words, const fs::path& log);
    static Error no_command();
};

} // namespace vernier::workbench
