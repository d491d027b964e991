#pragma once

#include "app/workbench/job_runner.h"
#include "engine/cost/calibration.h"
#include "engine/cost/link.h"
#include "engine/formats/report/document.h"

namespace vernier::workbench {

/// Answers the roofline panel's requests. Whatever measures needs the machine to itself, so the window runs that as it
/// does a run.
class Profiler : public QObject {
    Q_OBJECT

public:
    /// Gives the form's options, or says what is wrong with them and gives none.
    using FormReader = std::function<std::optional<RunOptions>()>;

    Profiler(views::Document& document, FormReader read_form);

    /// The file stands until another is opened, or the device is calibrated.
    void open(const fs::path& calibration);
    /// Unless a file is open, shows the calibration that is kept for the plan's device.
    void follow(const PlanReport& report);
    [[nodiscard]] bool is_busy() const { return finder_.is_busy(); }

Q_SIGNALS:
    void work_requested(const QString& title, const vernier::workbench::JobRunner::Work& work,
                        bool is_for_device = false);
    void failed(const QString& message);

private:
    /// `file` is empty unless the user chose it.
    [[nodiscard]] Change taking(Calibration calibration, std::string file);
    void calibrate(bool quick);
    void profile();
    void tune(int seconds);
    void advise(bool measures);
    void sweep(bool of_model);
    void predict_scaling(const Link& link);
    void export_to(const QString& path, const std::optional<report::Document>& screen);
    void draw(const std::optional<report::Document>& screen, const fs::path& path);

    views::Document* document_;
    FormReader read_form_;
    std::string file_;
    JobRunner finder_;
};

} // namespace vernier::workbench
