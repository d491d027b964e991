#pragma once

#include "app/workbench/job_monitor.h"
#include "engine/results/failure.h"

#include <QTimer>

#include <functional>

namespace vernier::workbench {

/// Runs jobs on worker threads, and turns what the latest one says into signals on the window's thread.
///
/// A job leaves its news in a mailbox, which the window empties a few milliseconds at a time. So a job never waits for
/// the window, one that says much cannot stall it, and the threads share nothing that ThreadSanitizer does not see.
class JobRunner : public QObject {
    Q_OBJECT

public:
    /// Returns a sentence on how it went.
    using Work = std::function<QString(JobMonitor&)>;

    explicit JobRunner(QObject* parent = nullptr);
    /// It applies its jobs' changes to the document.
    explicit JobRunner(views::Document& document);
    /// Waits for the threads.
    ~JobRunner() override;

    /// Abandons the job before it.
    void start(Work work);
    /// The job goes on to its next stopping point, and then finishes or fails as usual.
    void request_stop();
    /// The job fails as stopped, even within a step.
    void cancel();
    /// A run waits before its next step. Other jobs take no notice.
    void set_paused(bool paused);
    /// Cancels the job, and drops whatever it still says.
    void abandon();
    [[nodiscard]] bool is_busy() const { return current_ != nullptr; }

Q_SIGNALS:
    /// The time that is left is predicted, and negative if it is not known.
    void progressed(const QString& text, double share, double seconds_left);
    void warned(const QString& message);
    void planned(const vernier::PlanReport& report);
    void measured(vernier::Index peak_bytes);
    /// What follows is all of a run, from its first step.
    void began();
    void scheduled(const vernier::Schedule& schedule);
    void held();
    void checkpointed(const std::vector<vernier::Checkpoint>& all);
    void logged(const std::vector<vernier::RunEvent>& events);
    void probed(const vernier::NumericsRecord& record);
    void watched(std::optional<int> writer);
    void showed(const vernier::workbench::Change& change);
    void finished(const QString& summary);
    void failed(const vernier::Failure& failure);

private:
    class Relay;

    void deliver();

    std::vector<std::unique_ptr<Relay>> relays_; ///< With the abandoned ones that have not yet ended.
    Relay* current_ = nullptr;
    QTimer postman_;
};

} // namespace vernier::workbench
