#include "app/workbench/detached.h"

#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/options/option_table.h"
#include "engine/options/project.h"
#include "engine/results/run_folder.h"
#include "engine/results/run_writer.h"
#include "engine/tools/plan.h"
#include "views/qt_string.h"

#include <QProcess>
#include <QStandardPaths>

#include <csignal>

namespace vernier::workbench {
namespace {

constexpr double seconds_between_looks = 0.2;

/// The command's last error message, or else the log's last line.
std::string complaint_in(const fs::path& log) {
    constexpr std::string_view prefix = "vernier: ";
    const std::string text = trimmed(read_file(log, 64 * mebibyte));
    const std::size_t start = text.rfind(prefix);
    return start == std::string::npos ? text.substr(text.rfind('\n') + 1) : text.substr(start + prefix.size());
}

void require_no_target(const RunOptions& options) {
    if (!options.target.empty()) {
        throw bad_input(
            "{}",
            Detached::tr("A GPU that is only planned for cannot run anything. Clear Plan for GPU.").toStdString());
    }
}

/// Until the process ends. It is asked to stop if the job is, and what it logs meanwhile is still told.
void watch(QProcess& process, const fs::path& run, JobMonitor& monitor) {
    std::optional<RunTail> tail;
    for (bool has_asked = false, has_ended = false; !has_ended;) {
        has_ended = process.waitForFinished(static_cast<int>(1000 * seconds_between_looks));
        if (monitor.cancel_requested()) {
            throw stopped();
        }
        if (!has_ended && monitor.stop_requested() && !std::exchange(has_asked, true)) {
            kill(static_cast<pid_t>(process.processId()), SIGINT);
        }
        try {
            if (!tail && is_run(run)) {
                monitor.began_elsewhere();
                tail.emplace(run);
            }
            if (tail) {
                monitor.catch_up(*tail);
            }
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::Stopped) {
                throw;
            }
        }
    }
}

} // namespace

QString Detached::find_command() {
    const QString beside = QStandardPaths::findExecutable("vernier", {QCoreApplication::applicationDirPath()});
    return beside.isEmpty() ? QStandardPaths::findExecutable("vernier") : beside;
}

void Detached::prepare(QProcess& process, const std::vector<std::string>& words, const fs::path& log) {
    QStringList arguments;
    std::ranges::transform(words, std::back_inserter(arguments), views::qt);
    process.setProgram(find_command());
    process.setArguments(arguments);
    process.setStandardInputFile(QProcess::nullDevice());
    process.setStandardOutputFile(log.c_str(), QIODevice::Append);
    process.setStandardErrorFile(log.c_str(), QIODevice::Append);
}

Error Detached::no_command() {
    return unmet("{}", tr("The program vernier is neither beside the workbench nor on the PATH.").toStdString());
}

void Detached::train_on_ranks(const RunOptions& options, bool resumes, JobMonitor& monitor) {
    require_no_target(options);
    monitor.planned(plan_regardless(options, Purpose::Train, monitor));
    const fs::path run = options.out;
    if (!resumes) {
        require_vacant(run);
    }
    const TemporaryFolder scratch;
    const fs::path log = scratch.path() / "log";
    // Unlike flags, a file can also say that an option is not set.
    const fs::path config = scratch.path() / run_options_file;
    write_file(config, run_options_text(options));
    QProcess process;
    prepare(process, {"train", "--config", config, resumes ? "--resume" : "--out", run}, log);
    process.start();
    if (!process.waitForStarted()) {
        throw no_command();
    }
    watch(process, run, monitor);
    if (process.exitCode() != 0 && !(monitor.stop_requested() && saved_by(run))) {
        throw monitor.stop_requested() ? stopped() : unmet("{}", complaint_in(log));
    }
}

JobRunner::Work Detached::start(const RunOptions& options) {
    return [options](JobMonitor& monitor) {
        require_no_target(options);
        require_vacant(options.out);
        make_folders(options.out);
        const fs::path log = fs::path(options.out) / "train.log";
        QProcess process;
        prepare(process, command_arguments(options), log);
        qint64 id = 0;
        if (!process.startDetached(&id)) {
            throw no_command();
        }
        try {
            for (bool was_alive = true; !is_run(options.out); monitor.sleep(seconds_between_looks / 4)) {
                if (!std::exchange(was_alive, is_alive(static_cast<int>(id)))) {
                    throw unmet("{}", complaint_in(log));
                }
            }
        } catch (const Error&) {
            if (is_alive(static_cast<int>(id))) {
                kill(static_cast<pid_t>(id), SIGINT);
            }
            throw;
        }
        return tr("It runs as process %1, and its output goes to %2").arg(id).arg(views::qt(log.string()));
    };
}

JobRunner::Work Detached::follow(RunTail tail, bool has_writer) {
    return [start = std::move(tail), has_writer](JobMonitor& monitor) -> QString {
        RunTail own = start;
        constexpr int unknown_process = -1;
        std::optional<int> known = has_writer ? std::optional(unknown_process) : std::nullopt;
        while (true) {
            // The writer is looked for first, so that all is read of a run that is then said to have ended.
            const std::optional<int> writer = writer_of(own.run());
            monitor.catch_up(own);
            if (std::exchange(known, writer) != writer) {
                monitor.watched(writer);
                if (const std::optional<Index> peak = writer ? std::nullopt : measured_bytes_of(own.run())) {
                    monitor.measured(*peak);
                }
            }
            monitor.sleep(seconds_between_looks);
        }
    };
}

bool Detached::can_stop(int writer) {
    const std::string program = program_of(writer);
    return !program.empty() && writer != QCoreApplication::applicationPid() &&
           !program.starts_with("vernier-workbench");
}

void Detached::stop(const fs::path& run) {
    if (const std::optional<int> writer = writer_of(run); writer && can_stop(*writer)) {
        kill(*writer, SIGINT);
    }
}

} // namespace vernier::workbench
