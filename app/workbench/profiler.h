#pragma once

#include "app/workbench/job_runner.h"
#include "engine/cost/link.h"

namespace vernier::views {
class RooflinePanel;
} // namespace vernier::views

namespace vernier::workbench {

/// Wires the roofline panel. Whatever measures needs the machine to itself, so the window runs that as it does a run.
class Profiler : public QObject {
    Q_OBJECT

public:
    /// Gives the form's options, or says what is wrong with them and gives none.
    using FormReader = std::function<std::optional<RunOptions>()>;

    /// `machine` runs the work that this asks for.
    Profiler(views::RooflinePanel& panel, JobRunner& machine, FormReader read_form);

    /// The file stands until another is opened, or the device is calibrated.
    void open(const fs::path& calibration);
    /// Unless a file is open, shows the calibration that is kept for the plan's device.
    void follow(const PlanReport& report);
    /// The run that can be exported, if there is one.
    void set_run(const std::string& run) { run_ = run; }
    [[nodiscard]] bool is_busy() const { return finder_.is_busy(); }

Q_SIGNALS:
    void work_requested(const QString& title, const vernier::workbench::JobRunner::Work& work);
    void failed(const QString& message);
    /// What is kept for `--tuning auto` has changed.
    void tuned();

private:
    void calibrate(bool quick);
    void profile();
    void tune(int seconds);
    void advise(bool measures);
    void sweep(bool of_model);
    void predict_scaling(const Link& link);
    void export_to(bool of_run, const QString& path);
    void draw(bool of_run, const fs::path& path);

    views::RooflinePanel* panel_;
    FormReader read_form_;
    std::string file_;
    std::string run_;
    JobRunner finder_;
};

} // namespace vernier::workbench
