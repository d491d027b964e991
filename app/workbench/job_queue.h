#pragma once

#include "app/workbench/job_runner.h"
#include "views/document/document.h"

#include <QAbstractTableModel>

#include <deque>

namespace vernier::workbench {

using views::Activity;

struct QueuedJob {
    enum class State : std::uint8_t { Waiting, Running, Stopping, Done, Failed, Cancelled };

    QString title;
    Activity activity = Activity::Other;
    JobRunner::Work work;
    std::string run;                  ///< The folder of the run that it trains or starts, if any.
    std::optional<RunOptions> form;   ///< The options in the form, if that run was started from there.
    std::optional<std::string> model; ///< That it is for. None if it is for the device.

    State state = State::Waiting;
    QString news; ///< Its progress, and then how it ended.
    double share = 0;
    double seconds_left = -1;
    QStringList log;

    [[nodiscard]] bool is_over() const { return state >= State::Done; }
};

/// The jobs that need the machine to themselves. They run one after another, and stay listed when they are over.
class JobQueue : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Title, Status, Share, TimeLeft, News, Columns };

    explicit JobQueue(QObject* parent = nullptr);

    /// Its signals are those of the job that is running, except that the queue's own tell of the end.
    [[nodiscard]] JobRunner& runner() { return runner_; }
    [[nodiscard]] const std::deque<QueuedJob>& jobs() const { return jobs_; }
    /// Null if no job is running.
    [[nodiscard]] const QueuedJob* running() const { return running_; }
    [[nodiscard]] bool has_waiting() const {
        return std::ranges::count(jobs_, QueuedJob::State::Waiting, &QueuedJob::state) > 0;
    }

    /// It starts at once if nothing is running.
    void add(QueuedJob job);
    /// A run finishes its step and saves. Any other job is cancelled.
    void stop_running();
    /// At once. A run then keeps only the checkpoints that it has.
    void cancel(int row);
    void cancel_waiting();
    /// For a job that makes its own, as a demo does.
    void set_model_of_running(const std::string& model);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

Q_SIGNALS:
    void started(const vernier::workbench::QueuedJob& job);
    /// An outcome with status 0 is a success, whose message is the job's summary. The next job starts after this.
    void ended(const vernier::workbench::QueuedJob& job, const vernier::Failure& outcome);
    void stopping();

private:
    void start_next();
    void end(const Failure& outcome);
    void note(QueuedJob& job, const QString& line);
    void tell_of(const QueuedJob& job);

    std::deque<QueuedJob> jobs_;
    QueuedJob* running_ = nullptr;
    Stopwatch since_noted_;
    JobRunner runner_;
};

} // namespace vernier::workbench
