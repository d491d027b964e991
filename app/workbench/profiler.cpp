#include "app/workbench/profiler.h"

#include "engine/core/strings.h"
#include "engine/formats/calibration_file.h"
#include "engine/options/option_subsets.h"
#include "engine/results/report.h"
#include "engine/tools/calibration/calibrate.h"
#include "engine/tools/plan.h"
#include "engine/tools/profiling/profile.h"
#include "engine/tools/scaling.h"
#include "engine/tools/tuning/gemm_sweep.h"
#include "engine/tools/tuning/layout_advice.h"
#include "engine/tools/tuning/tuning_report.h"
#include "views/document/document.h"
#include "views/qt_string.h"
#include "views/roofline/sheet.h"

namespace vernier::workbench {

using views::FindingsKind;
using views::qt;
using views::Requests;

namespace {

QString exported(const fs::path& path) {
    return Profiler::tr("Exported to %1").arg(qt(path.string()));
}

Change showing(std::optional<Calibration> calibration) {
    return [calibration = std::move(calibration)](views::Document& document) {
        document.measurements.edit([&](views::Measurements& own) { own.set_calibration(calibration); });
    };
}

Change showing(FindingsKind kind, report::Section section) {
    return [kind, section = std::move(section)](views::Document& document) {
        document.findings.edit([&](auto& all) { all[kind] = section; });
        Q_EMIT document.found(kind);
    };
}

} // namespace

Profiler::Profiler(views::Document& document, FormReader read_form)
    : document_(&document), read_form_(std::move(read_form)), finder_(document) {
    connect(&document.requests, &Requests::calibrate, this, &Profiler::calibrate);
    connect(&document.requests, &Requests::profile, this, &Profiler::profile);
    connect(&document.requests, &Requests::tune_kernels, this, &Profiler::tune);
    connect(&document.requests, &Requests::advise, this, &Profiler::advise);
    connect(&document.requests, &Requests::time_products, this, &Profiler::sweep);
    connect(&document.requests, &Requests::predict_scaling, this, &Profiler::predict_scaling);
    connect(&document.requests, &Requests::export_report, this, &Profiler::export_to);
}

Change Profiler::taking(Calibration calibration, std::string file) {
    return [this, show = showing(std::move(calibration)), file = std::move(file)](views::Document& document) {
        finder_.abandon();
        file_ = file;
        show(document);
    };
}

void Profiler::open(const fs::path& calibration) {
    Q_EMIT work_requested(
        tr("Open a calibration"),
        [this, calibration](JobMonitor& monitor) {
            monitor.show(taking(load_calibration(calibration), absolute_path(calibration)));
            return tr("Opened %1").arg(qt(calibration.string()));
        },
        true);
}

void Profiler::follow(const PlanReport& report) {
    if (file_.empty()) {
        finder_.start([report](JobMonitor& monitor) {
            monitor.show(showing(calibration_for(report.options, report.plan->device, monitor)));
            return QString();
        });
    }
}

void Profiler::calibrate(bool quick) {
    if (const std::optional<RunOptions> form = read_form_()) {
        Q_EMIT work_requested(
            tr("Calibrate"),
            [this, options = *form, quick](JobMonitor& monitor) {
                monitor.show(taking(calibrate_for(options, quick, monitor), {}));
                return tr("Calibrated. Plans and profiles for this device now use it.");
            },
            true);
    }
}

void Profiler::profile() {
    if (std::optional<RunOptions> form = read_form_()) {
        finder_.abandon();
        form->calibration = file_;
        Q_EMIT work_requested(tr("Profile"), [options = *form](JobMonitor& monitor) {
            monitor.show([profile = profile_step(options, std::nullopt, monitor)](views::Document& document) {
                document.measurements.edit([&](views::Measurements& own) { own.add(profile); });
                document.readings.edit([&](views::Readings& own) { own.set_profile(&profile); });
            });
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
            monitor.show(showing(FindingsKind::Tuning, tuning_section(result)));
            monitor.show([](views::Document& document) {
                document.options.edit("tuning", "auto");
                Q_EMIT document.options.edited(); // What is kept for that has changed, even if the text has not.
            });
            return result.has_gain() ? tr("Tuned. Runs and profiles with these options now use it.")
                                     : tr("Tuning found no gain.");
        });
    }
}

void Profiler::advise(bool measures) {
    if (const std::optional<RunOptions> form = read_form_()) {
        Q_EMIT work_requested(tr("Advise on layouts"), [options = *form, measures](JobMonitor& monitor) {
            monitor.show(
                showing(FindingsKind::Layout, advice_section(advise_layout(options, {.measures = measures}, monitor))));
            return QString();
        });
    }
}

void Profiler::sweep(bool of_model) {
    if (const std::optional<RunOptions> form = read_form_()) {
        Q_EMIT work_requested(tr("Time products"), [options = of_model ? *form : only(*form, {OptionGroup::Device})](
                                                       JobMonitor& monitor) {
            monitor.show(showing(FindingsKind::Sweep, sweep_section(sweep_gemm(options, {}, monitor))));
            return QString();
        });
    }
}

void Profiler::predict_scaling(const Link& link) {
    if (std::optional<RunOptions> form = read_form_()) {
        form->calibration = form->target.empty() ? file_ : "";
        Q_EMIT work_requested(tr("Predict scaling"), [options = *form, link](JobMonitor& monitor) {
            const PlanReport report = plan_regardless(options, Purpose::Train, monitor);
            monitor.show(
                showing(FindingsKind::Scaling, scaling_section(vernier::predict_scaling(report, link, monitor), link)));
            return QString();
        });
    }
}

void Profiler::export_to(const QString& path, const std::optional<report::Document>& screen) {
    const fs::path to = path.toStdString();
    if (views::is_for_sheet(to)) {
        return draw(screen, to);
    }
    Q_EMIT work_requested(tr("Export a report"),
                          [screen, to, run = document_->run->folder,
                           shown = document_->measurements->calibration](JobMonitor& /*monitor*/) {
                              if (!screen) {
                                  write_report(run, to);
                              } else if (lowercase(to.extension().string()) == ".html") {
                                  write_report(*screen, to);
                              } else {
                                  const TemporaryFolder folder; // The file that it came from may have changed since.
                                  const fs::path file = folder.path() / "calibration.json";
                                  save_calibration(file, shown.value_or(Calibration{}));
                                  write_report(file, to);
                              }
                              return exported(to);
                          });
}

/// Widgets draw only on the window's thread.
void Profiler::draw(const std::optional<report::Document>& screen, const fs::path& path) {
    try {
        views::save_sheet(screen ? *screen : report_document(document_->run->folder), path);
        document_->set_status(views::Activity::Measuring, exported(path));
    } catch (const Error& error) {
        Q_EMIT failed(qt(error.what()));
    }
}

} // namespace vernier::workbench
