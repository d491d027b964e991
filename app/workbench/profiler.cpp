#include "app/workbench/profiler.h"

#include "engine/formats/calibration_file.h"
#include "engine/options/option_subsets.h"
#include "engine/results/report.h"
#include "engine/tools/calibration/calibrate.h"
#include "engine/tools/plan.h"
#include "engine/tools/scaling.h"
#include "engine/tools/tuning/gemm_sweep.h"
#include "engine/tools/tuning/layout_advice.h"
#include "engine/tools/tuning/tuning_report.h"
#include "views/qt_string.h"
#include "views/roofline/roofline_panel.h"
#include "views/roofline/sheet.h"

namespace vernier::workbench {

using views::FindingsKind;
using views::qt;
using views::RooflinePanel;

namespace {

QString exported(const fs::path& path) {
    return Profiler::tr("Exported to %1").arg(qt(path.string()));
}

} // namespace

Profiler::Profiler(RooflinePanel& panel, JobRunner& machine, FormReader read_form)
    : panel_(&panel), read_form_(std::move(read_form)) {
    connect(panel_, &RooflinePanel::calibration_requested, this, &Profiler::calibrate);
    connect(panel_, &RooflinePanel::profile_requested, this, &Profiler::profile);
    connect(panel_, &RooflinePanel::tuning_requested, this, &Profiler::tune);
    connect(panel_, &RooflinePanel::advice_requested, this, &Profiler::advise);
    connect(panel_, &RooflinePanel::sweep_requested, this, &Profiler::sweep);
    connect(panel_, &RooflinePanel::scaling_requested, this, &Profiler::predict_scaling);
    connect(panel_, &RooflinePanel::export_requested, this, &Profiler::export_to);
    connect(&machine, &JobRunner::profiled, panel_, &RooflinePanel::show_profile);
    connect(&machine, &JobRunner::found, this, [this](FindingsKind kind, const report::Section& findings) {
        if (kind <= FindingsKind::Scaling) {
            panel_->show_findings(kind, findings);
        }
        if (kind == FindingsKind::Tuning) {
            Q_EMIT tuned();
        }
    });
    connect(&machine, &JobRunner::calibrated, this,
            [this](const std::optional<Calibration>& calibration, const std::string& file) {
                finder_.abandon();
                file_ = file;
                panel_->set_calibration(calibration);
            });
    connect(&finder_, &JobRunner::calibrated, panel_, &RooflinePanel::set_calibration);
}

void Profiler::open(const fs::path& calibration) {
    Q_EMIT work_requested(tr("Open a calibration"), [calibration](JobMonitor& monitor) {
        monitor.calibrated(load_calibration(calibration), absolute_path(calibration));
        return tr("Opened %1").arg(qt(calibration.string()));
    });
}

void Profiler::follow(const PlanReport& report) {
    if (file_.empty()) {
        finder_.start([report](JobMonitor& monitor) {
            monitor.calibrated(calibration_for(report.options, report.plan->device, monitor), {});
            return QString();
        });
    }
}

void Profiler::calibrate(bool quick) {
    if (const std::optional<RunOptions> form = read_form_()) {
        Q_EMIT work_requested(tr("Calibrate"), [options = *form, quick](JobMonitor& monitor) {
            monitor.calibrated(calibrate_for(options, quick, monitor), {});
            return tr("Calibrated. Plans and profiles for this device now use it.");
        });
    }
}

void Profiler::profile() {
    if (std::optional<RunOptions> form = read_form_()) {
        finder_.abandon();
        form->calibration = file_;
        Q_EMIT work_requested(tr("Profile"), [options = *form](JobMonitor& monitor) {
            monitor.profiled(profile_step(options, std::nullopt, monitor));
            return tr("Profiled. Change an option and profile again to compare.");
        });
    }
}

void Profiler::tune(int seconds) {
    if (std::optional<RunOptions> form = read_form_()) {
        form->time = seconds;
        form->out.clear(); // That is for a run.
        Q_EMIT work_requested(tr("Tune kernels"), [options = *form](JobMonitor& monitor) {
            const TuningResult result = tune_kernels(options, monitor);
            monitor.found(FindingsKind::Tuning, tuning_section(result));
            return result.has_gain() ? tr("Tuned. Runs and profiles with these options now use it.")
                                     : tr("Tuning found no gain.");
        });
    }
}

void Profiler::advise(bool measures) {
    if (const std::optional<RunOptions> form = read_form_()) {
        Q_EMIT work_requested(tr("Advise on layouts"), [options = *form, measures](JobMonitor& monitor) {
            monitor.found(FindingsKind::Layout,
                          advice_section(advise_layout(options, {.measures = measures}, monitor)));
            return QString();
        });
    }
}

void Profiler::sweep(bool of_model) {
    if (const std::optional<RunOptions> form = read_form_()) {
        Q_EMIT work_requested(tr("Time products"),
                              [options = of_model ? *form : only(*form, {OptionGroup::Device})](JobMonitor& monitor) {
                                  monitor.found(FindingsKind::Sweep, sweep_section(sweep_gemm(options, {}, monitor)));
                                  return QString();
                              });
    }
}

void Profiler::predict_scaling(const Link& link) {
    if (std::optional<RunOptions> form = read_form_()) {
        form->calibration = form->target.empty() ? file_ : "";
        Q_EMIT work_requested(tr("Predict scaling"), [options = *form, link](JobMonitor& monitor) {
            const PlanReport report = plan_regardless(options, Purpose::Train, monitor);
            monitor.found(FindingsKind::Scaling,
                          scaling_section(vernier::predict_scaling(report, link, monitor), link));
            return QString();
        });
    }
}

void Profiler::export_to(bool of_run, const QString& path) {
    const fs::path to = path.toStdString();
    if (views::is_for_sheet(to)) {
        draw(of_run, to);
    } else if (of_run) {
        Q_EMIT work_requested(tr("Export a report"), [run = run_, to](JobMonitor& /*monitor*/) {
            write_report(run, to);
            return exported(to);
        });
    } else if (const std::optional<Calibration>& shown = panel_->calibration()) {
        Q_EMIT work_requested(tr("Export a report"), [calibration = *shown, to](JobMonitor& /*monitor*/) {
            const TemporaryFolder folder; // The file that it came from may have changed since.
            const fs::path file = folder.path() / "calibration.json";
            save_calibration(file, calibration);
            write_report(file, to);
            return exported(to);
        });
    }
}

/// Widgets draw only on the window's thread.
void Profiler::draw(bool of_run, const fs::path& path) {
    try {
        views::save_sheet(of_run ? report_document(run_) : panel_->document(), path);
        panel_->set_status(exported(path));
    } catch (const Error& error) {
        Q_EMIT failed(qt(error.what()));
    }
}

} // namespace vernier::workbench
