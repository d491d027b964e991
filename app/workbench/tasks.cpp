#include "app/workbench/tasks.h"

#include "engine/core/units.h"
#include "engine/jobs/demo.h"
#include "engine/jobs/estimate.h"
#include "engine/jobs/generate.h"
#include "engine/jobs/option_subsets.h"
#include "engine/jobs/planning.h"
#include "views/style.h"

namespace vernier::workbench {

using views::qt;

JobRunner::Work Tasks::plan(const JobOptions& options, const std::string& mode) {
    return [options, mode](TrainMonitor& monitor) {
        monitor.planned(plan_regardless(options, purpose_of_mode(mode), monitor));
        return QString();
    };
}

JobRunner::Work Tasks::open_run(const fs::path& folder) {
    return [folder](JobMonitor& monitor) {
        const RunRecord run = monitor.replay(folder);
        const auto steps = static_cast<int>(std::ranges::count_if(
            run.events, [](const RunEvent& event) { return std::holds_alternative<StepEvent>(event); }));
        // The run may come from another machine. Its plan needs neither the data nor what it has saved in full.
        JobOptions options = without_data(run.options);
        const std::optional<fs::path> saved = saved_by(folder);
        if (saved) {
            (options.lora ? options.adapter : options.model) = *saved;
        }
        PlanReport report = plan_job(options, Purpose::Train, monitor);
        report.options = run.options;
        report.options.target.clear(); // It records the run's card, and would keep the next run from starting.
        monitor.planned(report);
        if (run.measured_bytes) {
            monitor.measured(*run.measured_bytes);
        }
        return (saved ? tr("%1: %n step(s), and a saved model.", nullptr, steps)
                      : tr("%1: %n step(s), and no saved model.", nullptr, steps))
                   .arg(qt(folder.string())) +
               (run.diverged() ? ' ' + tr("It diverged; the Numerics panel says why.") : QString());
    };
}

JobRunner::Work Tasks::train(const JobOptions& options, bool resumes) {
    return [options, resumes](TrainMonitor& monitor) {
        const TrainResult result = (resumes ? resume : vernier::train)(options, monitor);
        const auto steps = static_cast<int>(result.steps);
        QString summary = result.stopped ? tr("Stopped after %n step(s).", nullptr, steps)
                                         : tr("Finished %n step(s).", nullptr, steps);
        if (result.first_held_out_loss && result.held_out_loss) {
            summary += ' ' + tr("The held-out loss went from %1 to %2 (measured).")
                                 .arg(*result.first_held_out_loss, 0, 'f', 4)
                                 .arg(*result.held_out_loss, 0, 'f', 4);
        }
        return summary + ' ' +
               (options.lora ? tr("The adapter is in %1") : tr("The model is in %1")).arg(qt(result.model.string()));
    };
}

JobRunner::Work Tasks::estimate(const JobOptions& options) {
    return [options](TrainMonitor& monitor) {
        const TimeEstimate estimate = estimate_time(options, monitor);
        return tr("A step takes %1 s (measured). All %2 steps would take %3 (predicted).")
            .arg(QString::number(estimate.step_seconds, 'g', 3), qt(format_count(estimate.steps)),
                 qt(format_duration(estimate.seconds)));
    };
}

JobRunner::Work Tasks::export_run(const fs::path& run, const ExportRequest& request) {
    return [run, request](Monitor& monitor) {
        const ExportResult result = export_job({.model = run}, request, monitor);
        return tr("Exported to %1. Loaded again, its weights differ by %2 of their norm and its logits by %3 "
                  "(measured).")
            .arg(qt(result.path.string()), QString::number(result.drift.weights, 'g', 2),
                 QString::number(result.drift.logits, 'g', 2));
    };
}

JobRunner::Work Tasks::generate(const JobOptions& form) {
    JobOptions options =
        only(form, {OptionGroup::Model, OptionGroup::Device, OptionGroup::Seed, OptionGroup::Generation});
    options.seq.reset(); // That is the length of training's rows.
    if (is_run(options.model)) {
        options.adapter.clear(); // It is what the run began with.
    }
    if (!options.chat) {
        options.chat_template.clear();
        options.system.clear();
    }
    return [options](JobMonitor& monitor) {
        const Generation result =
            vernier::generate(options, monitor, [&](std::string_view piece) { monitor.wrote(piece); });
        QString summary =
            (result.end == Generation::End::Stopped ? tr("Stopped. New tokens: %1") : tr("New tokens: %1"))
                .arg(result.ids.size());
        if (const std::optional<double> rate = result.tokens_per_second()) {
            summary += tr(", at %1 tokens/s").arg(*rate, 0, 'f', 1);
        }
        return summary + tr(" (measured).");
    };
}

JobRunner::Work Tasks::search(const JobOptions& options) {
    return [options](JobMonitor& monitor) {
        const SearchResult result = tune_precision(options, monitor);
        monitor.searched(result);
        return tr("The winner is applied. Its error is %1 on the search's rows and %2 on unseen ones (measured). Click "
                  "a point to apply another.")
            .arg(result.winner.error, 0, 'g', 2)
            .arg(result.confirmed_error, 0, 'g', 2);
    };
}

JobRunner::Work Tasks::parity(const JobOptions& options) {
    return [options](JobMonitor& monitor) {
        const ParityResult result = check_parity(options, monitor);
        monitor.compared(result);
        const LayerParity* departure = result.first_departure();
        if (departure == nullptr) {
            return tr("Every layer agrees, on %1 tokens (measured).").arg(qt(format_count(result.tokens)));
        }
        return tr("%1 is the first layer to depart, by %2 (measured) where %3 is allowed.")
            .arg(qt(departure->name))
            .arg(departure->error, 0, 'g', 2)
            .arg(departure->tolerance, 0, 'g', 2);
    };
}

JobRunner::Work Tasks::demo(const fs::path& folder) {
    return [folder](TrainMonitor& monitor) {
        const Demo& chosen = find_demo("");
        const DemoResult result = run_demo(chosen, {.out = folder}, monitor);
        return tr("Demo: %1. It answers %2% of %3 held-out questions exactly (measured).")
            .arg(qt(chosen.description), QString::number(100 * result.accuracy, 'f', 1),
                 qt(format_count(result.questions)));
    };
}

} // namespace vernier::workbench
