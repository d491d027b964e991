#include "app/workbench/detached.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/jobs/project.h"
#include "engine/jobs/run_writer.h"
#include "views/style.h"

#include <QProcess>
#include <QStandardPaths>

#include <csignal>

namespace vernier::workbench {
namespace {

constexpr double seconds_between_looks = 0.2;

/// One that has ended has no working directory, even before it is waited for.
bool is_alive(qint64 process) {
    return path_exists(fmt::format("/proc/{}/cwd", process));
}

std::string complaint_in(const fs::path& log) {
    const std::string text = trimmed(read_file(log, 64 * mebibyte));
    const std::size_t start = text.rfind("vernier: ");
    return start == std::string::npos ? text.substr(text.rfind('\n') + 1) : text.substr(start + 9);
}

} // namespace

QString Detached::find_command() {
    const QString beside = QStandardPaths::findExecutable("vernier", {QCoreApplication::applicationDirPath()});
    return beside.isEmpty() ? QStandardPaths::findExecutable("vernier") : beside;
}

JobRunner::Work Detached::start(const JobOptions& options) {
    return [options, program = find_command()](JobMonitor& monitor) {
        if (!options.target.empty()) {
            throw bad_input(
                "{}", tr("A card that is only planned for cannot run anything. Clear Plan for card.").toStdString());
        }
        require_vacant(options.out);
        make_folders(options.out);
        const fs::path log = fs::path(options.out) / "train.log";
        QStringList arguments;
        std::ranges::transform(command_arguments(options), std::back_inserter(arguments), views::qt);
        QProcess process;
        process.setProgram(program);
        process.setArguments(arguments);
        process.setStandardInputFile(QProcess::nullDevice());
        process.setStandardOutputFile(log.c_str(), QIODevice::Append);
        process.setStandardErrorFile(log.c_str(), QIODevice::Append);
        qint64 id = 0;
        if (program.isEmpty() || !process.startDetached(&id)) {
            throw unmet("{}", tr("The program vernier is neither beside the workbench nor on the PATH.").toStdString());
        }
        try {
            for (bool was_alive = true; !is_run(options.out); monitor.sleep(seconds_between_looks / 4)) {
                if (!std::exchange(was_alive, is_alive(id))) {
                    throw unmet("{}", complaint_in(log));
                }
            }
        } catch (const Error&) {
            if (is_alive(id)) {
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
        // The writer is looked for first, so that all is read of a run that is then said to have ended.
        for (std::optional<int> known = has_writer ? std::optional(-1) : std::nullopt;;
             monitor.sleep(seconds_between_looks)) {
            const std::optional<int> writer = writer_of(own.run());
            monitor.catch_up(own);
            if (std::exchange(known, writer) != writer) {
                monitor.watched(writer);
                if (const std::optional<Index> peak = writer ? std::nullopt : measured_bytes_of(own.run())) {
                    monitor.measured(*peak);
                }
            }
        }
    };
}

bool Detached::can_stop(int writer) {
    std::error_code is_not_ours;
    const std::string program = fs::read_symlink(fmt::format("/proc/{}/exe", writer), is_not_ours).filename();
    return !is_not_ours && writer != QCoreApplication::applicationPid() && !program.starts_with("vernier-workbench");
}

void Detached::stop(const fs::path& run) {
    if (const std::optional<int> writer = writer_of(run); writer && can_stop(*writer)) {
        kill(*writer, SIGINT);
    }
}

} // namespace vernier::workbench
