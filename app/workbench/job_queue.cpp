#include "app/workbench/job_queue.h"

#include "engine/core/units.h"
#include "views/qt_string.h"
#include "views/words.h"

#include <QTime>

namespace vernier::workbench {

using State = QueuedJob::State;
using views::qt;

JobQueue::JobQueue(QObject* parent) : QAbstractTableModel(parent) {
    connect(&runner_, &JobRunner::progressed, this, [this](const QString& text, double share, double seconds_left) {
        constexpr double seconds_between_lines = 10;
        running_->news = text;
        running_->share = share;
        running_->seconds_left = seconds_left;
        if (since_noted_.seconds() > seconds_between_lines) {
            note(*running_, text);
        } else {
            tell_of(*running_);
        }
    });
    connect(&runner_, &JobRunner::warned, this,
            [this](const QString& message) { note(*running_, tr("Warning: %1").arg(message)); });
    connect(&runner_, &JobRunner::finished, this, [this](const QString& summary) { end({summary.toStdString(), 0}); });
    connect(&runner_, &JobRunner::failed, this, &JobQueue::end);
}

void JobQueue::add(QueuedJob job) {
    beginInsertRows({}, rowCount(), rowCount());
    jobs_.push_back(std::move(job));
    endInsertRows();
    start_next();
}

void JobQueue::start_next() {
    const auto next = std::ranges::find(jobs_, State::Waiting, &QueuedJob::state);
    if (running_ != nullptr || next == jobs_.end()) {
        return;
    }
    running_ = &*next;
    running_->state = State::Running;
    note(*running_, tr("Started."));
    runner_.start(std::exchange(running_->work, nullptr));
    Q_EMIT started(*running_);
}

void JobQueue::end(const Failure& outcome) {
    QueuedJob& job = *std::exchange(running_, nullptr);
    const State failure = outcome.stopped ? State::Cancelled : State::Failed;
    job.state = outcome.exit_status == 0 ? State::Done : failure;
    const QString message = outcome.stopped ? tr("Stopped.") : qt(outcome.message);
    job.news = message.section('\n', 0, 0);
    note(job, message.isEmpty() ? tr("Done.") : message);
    Q_EMIT ended(job, outcome);
    start_next();
}

void JobQueue::stop_running() {
    if (running_ != nullptr) {
        if (running_->activity == Activity::Training) {
            runner_.request_stop();
        } else {
            runner_.cancel();
        }
        running_->state = State::Stopping;
        tell_of(*running_);
        Q_EMIT stopping();
    }
}

void JobQueue::cancel(int row) {
    if (QueuedJob& job = jobs_.at(row); &job == running_) {
        runner_.cancel();
        stop_running();
    } else if (job.state == State::Waiting) {
        job.state = State::Cancelled;
        note(job, tr("Cancelled before it started."));
    }
}

void JobQueue::cancel_waiting() {
    for (int row = 0; row < rowCount(); ++row) {
        if (&jobs_[row] != running_) {
            cancel(row);
        }
    }
}

void JobQueue::set_model_of_running(const std::string& model) {
    if (running_ != nullptr) {
        running_->model = model;
    }
}

void JobQueue::note(QueuedJob& job, const QString& line) {
    job.log << QTime::currentTime().toString("HH:mm:ss  ") + line;
    since_noted_ = {};
    tell_of(job);
}

void JobQueue::tell_of(const QueuedJob& job) {
    const auto found = std::ranges::find(jobs_, &job, [](const QueuedJob& each) { return &each; });
    const auto row = static_cast<int>(found - jobs_.begin());
    Q_EMIT dataChanged(index(row, 0), index(row, Columns - 1));
}

int JobQueue::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(jobs_.size());
}

int JobQueue::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : Columns;
}

QVariant JobQueue::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal) {
        return {};
    }
    return QStringList{tr("Job"), tr("State"), tr("Progress"), tr("Time left"), tr("Latest")}.at(section);
}

QVariant JobQueue::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || role != Qt::DisplayRole) {
        return {};
    }
    const QueuedJob& job = jobs_.at(index.row());
    const bool is_running = &job == running_;
    switch (index.column()) {
    case Title:
        return job.title;
    case Status:
        return QStringList{tr("waiting"), tr("running"), tr("stopping"), tr("done"), tr("failed"), tr("cancelled")}.at(
            static_cast<int>(job.state));
    case Share:
        return is_running ? QString::number(qRound(100 * job.share)) + '%' : QString();
    case TimeLeft:
        return is_running && job.seconds_left >= 0 ? views::Words::predicted(qt(format_duration(job.seconds_left)))
                                                   : QString();
    default:
        return job.news;
    }
}

} // namespace vernier::workbench
