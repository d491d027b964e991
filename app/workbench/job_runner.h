#pragma once

#include "engine/jobs/checkpoint.h"
#include "engine/jobs/data_preview.h"
#include "engine/jobs/failure.h"
#include "engine/jobs/parity.h"
#include "engine/jobs/profile.h"
#include "engine/jobs/run_folder.h"
#include "engine/jobs/tune_precision.h"
#include "views/roofline_panel.h"

#include <QObject>
#include <QThreadPool>

#include <atomic>
#include <functional>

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
    virtual void found(views::RooflinePanel::Page page, const report::Section& findings) = 0;

    /// Tells all that a run's folder holds, as if it were happening.
    RunRecord replay(const fs::path& run);
};

/// Runs jobs on worker threads, and turns what the latest one says into signals on the window's thread.
class JobRunner : public QObject {
    Q_OBJECT

public:
    /// Returns a sentence on how it went.
    using Work = std::function<QString(JobMonitor&)>;

    explicit JobRunner(QObject* parent = nullptr);
    /// Waits for the threads.
    ~JobRunner() override;

    /// Abandons the job before it.
    void start(Work work);
    /// The job goes on to its next stopping point, and then finishes or fails as usual.
    void request_stop();
    /// A run waits before its next step. Other jobs take no notice.
    void set_paused(bool paused);
    /// Asks the job to stop, and drops whatever it still says.
    void abandon();
    [[nodiscard]] bool is_busy() const { return current_ != nullptr; }

Q_SIGNALS:
    void progressed(const QString& text, double share);
    void warned(const QString& message);
    void planned(const vernier::PlanReport& report);
    void measured(vernier::Index peak_bytes);
    /// What follows is all of a run, from its first step.
    void began();
    void held();
    void checkpointed(const std::vector<vernier::Checkpoint>& all);
    void logged(const vernier::RunEvent& event);
    void probed(const vernier::NumericsRecord& record);
    void searched(const vernier::SearchResult& result);
    void wrote(const QString& text);
    void compared(const vernier::ParityResult& result);
    void previewed(const vernier::DataPreview& preview);
    void calibrated(const std::optional<vernier::Calibration>& calibration, const std::string& file);
    void profiled(const vernier::Profile& profile);
    void found(vernier::views::RooflinePanel::Page page, const vernier::report::Section& findings);
    void finished(const QString& summary);
    void failed(const vernier::Failure& failure);

private:
    class Relay;
    enum class Order : std::uint8_t { Go, Pause, Stop };
    using Orders = std::shared_ptr<std::atomic<Order>>;

    void give(Order order);

    Orders current_; ///< Also tells the latest job from abandoned ones.
    QThreadPool threads_;
};

} // namespace vernier::workbench
