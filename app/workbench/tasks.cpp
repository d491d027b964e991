#include "app/workbench/tasks.h"

#include "app/workbench/detached.h"
#include "engine/core/units.h"
#include "engine/options/option_subsets.h"
#include "engine/tools/demo.h"
#include "engine/tools/estimate.h"
#include "engine/tools/generation/chat.h"
#include "engine/tools/generation/generate.h"
#include "engine/tools/plan.h"
#include "engine/tools/scoring/score.h"
#include "engine/train/open_workload.h"
#include "engine/train/rate_race.h"
#include "engine/train/run_inputs.h"
#include "engine/train/train.h"
#include "views/qt_string.h"

namespace vernier::workbench {

using views::qt;

namespace {

TrainResult train_on_ranks(const RunOptions& options, bool resumes, JobMonitor& monitor) {
    Detached::train_on_ranks(options, resumes, monitor);
    TrainResult result = read_run(options.out).result();
    result.stopped = monitor.stop_requested();
    result.model = saved_by(options.out).value_or("");
    return result;
}

RunOptions for_generating(const RunOptions& form) {
    RunOptions options =
        only(form, {OptionGroup::Model, OptionGroup::Device, OptionGroup::Seed, OptionGroup::Generation});
    options.seq.reset(); // That is the length of training's rows.
    if (is_run(options.model)) {
        options.adapter.clear(); // It is what the run began with.
    }
    if (!options.chat) {
        options.chat_template.clear();
        options.system.clear();
        options.template_var.clear();
        options.date.clear();
    }
    return options;
}

} // namespace

JobRunner::Work Tasks::plan(const RunOptions& options, const std::string& mode) {
    return [options, mode](TrainMonitor& monitor) {
        monitor.planned(plan_regardless(options, purpose_of_mode(mode), monitor));
        return QString();
    };
}

JobRunner::Work Tasks::plan_unfused(const PlanReport& fused) {
    return [fused](TrainMonitor& monitor) {
        monitor.planned({.plan = vernier::plan_unfused(fused, monitor)});
        return QString();
    };
}

JobRunner::Work Tasks::open_run(const std::shared_ptr<RunTail>& tail) {
    return [tail](JobMonitor& monitor) {
        const fs::path& folder = tail->run();
        const RunOptions recorded = read_run_options(folder / run_options_file);
        monitor.catch_up(*tail);
        // The run may come from another machine. Its plan needs neither the data nor what it has saved in full.
        RunOptions options = without_data(recorded);
        const std::optional<fs::path> saved = saved_by(folder);
        if (saved) {
            (options.lora ? options.adapter : options.model) = *saved;
        }
        PlanReport report =
            plan_regardless(options, Purpose::Train, monitor, RunInputs::load(folder).value_or(RunInputs{}).lengths);
        report.options = recorded;
        report.options.target = {}; // It records the run's GPU, and would keep the next run from starting.
        monitor.planned(report);
        if (const std::optional<Index> peak = measured_bytes_of(folder)) {
            monitor.measured(*peak);
        }
        const auto steps = static_cast<int>(tail->steps());
        return (saved ? tr("%1: %n step(s), and a saved model.", nullptr, steps)
                      : tr("%1: %n step(s), and no saved model.", nullptr, steps))
                   .arg(qt(folder.string())) +
               (tail->has_diverged() ? ' ' + tr("It diverged; the Numerics panel says why.") : QString());
    };
}

JobRunner::Work Tasks::train(const RunOptions& options, bool resumes) {
    return [options, resumes](JobMonitor& monitor) {
        const TrainResult result = options.ranks > 1 ? train_on_ranks(options, resumes, monitor)
                                                     : (resumes ? resume : vernier::train)(options, monitor);
        const auto steps = static_cast<int>(result.steps);
        QString summary = result.stopped ? tr("Stopped after %n step(s).", nullptr, steps)
                                         : tr("Finished %n step(s).", nullptr, steps);
        if (result.lost_patience) {
            summary += ' ' + tr("It ended early, since the validation loss had stopped falling.");
        }
        if (result.kept) {
            summary +=
                ' ' +
                tr("The weights of step %1 are kept, since the validation loss rose after it.").arg(result.kept->step);
        }
        if (const std::optional<double> saved = result.saved_validation_loss(); saved && result.first_validation_loss) {
            summary += ' ' + tr("The validation loss went from %1 to %2 (measured).")
                                 .arg(*result.first_validation_loss, 0, 'f', 4)
                                 .arg(*saved, 0, 'f', 4);
        }
        return summary + ' ' +
               (options.lora ? tr("The adapter is in %1") : tr("The model is in %1")).arg(qt(result.model.string()));
    };
}

JobRunner::Work Tasks::estimate(const RunOptions& options) {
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
        if (request.format == "coreml") {
            return tr("Exported to %1").arg(qt(result.path.string()));
        }
        if (result.drift.tokens == 0) {
            return tr("Exported to %1. Loaded again, its weights differ by %2 of their norm (measured).")
                .arg(qt(result.path.string()), QString::number(result.drift.weights, 'g', 2));
        }
        const QString kept = result.drift.kept
                                 ? ' ' + tr("It keeps %1% of the fine-tune.").arg(qRound(100 * *result.drift.kept))
                                 : QString();
        return tr("Exported to %1. Loaded again, its weights differ by %2 of their norm and its logits by %3 "
                  "(measured).")
                   .arg(qt(result.path.string()), QString::number(result.drift.weights, 'g', 2),
                        QString::number(result.drift.logits, 'g', 2)) +
               kept;
    };
}

QString Tasks::describe(const Generation& result) {
    QString summary = (result.end == Generation::End::Stopped ? tr("Stopped. New tokens: %1") : tr("New tokens: %1"))
                          .arg(result.ids.size());
    if (const std::optional<double> rate = result.tokens_per_second()) {
        summary += tr(", at %1 tokens/s").arg(*rate, 0, 'f', 1);
    }
    return summary + tr(" (measured).");
}

JobRunner::Work Tasks::generate(const RunOptions& form) {
    return [options = for_generating(form)](JobMonitor& monitor) {
        return describe(vernier::generate(options, monitor, [&](std::string_view piece) { monitor.wrote(piece); }));
    };
}

JobRunner::Work Tasks::chat(const RunOptions& form, const std::vector<std::pair<std::string, std::string>>& turns) {
    return [options = for_generating(form), turns](JobMonitor& monitor) {
        Chat chat(options, monitor);
        for (const auto& [message, reply] : turns) {
            chat.recall(message, reply);
        }
        return describe(chat.reply_to(options.prompt, [&](std::string_view piece) { monitor.wrote(piece); }).reply);
    };
}

JobRunner::Work Tasks::score(const RunOptions& form, const fs::path& run, const std::string& choices) {
    RunOptions options = only(
        form, {OptionGroup::Device, OptionGroup::Seed, choices.empty() ? OptionGroup::Threads : OptionGroup::Data});
    options.model = run;
    options.budget = form.budget;
    options.seq.reset();
    options.pack = options.truncate = false;
    options.generate = choices.empty();
    options.choices = choices;
    return [options](JobMonitor& monitor) {
        const Scoring scoring = vernier::score(options, "", monitor);
        for (const report::Section& section : scoring_sections(scoring)) {
            monitor.found(views::FindingsKind::Scores, section);
        }
        return tr("Prompts that were scored: %1.").arg(scoring.predictions.size());
    };
}

JobRunner::Work Tasks::race(const RunOptions& options, const std::shared_ptr<double>& lr) {
    return [options, lr](JobMonitor& monitor) {
        const RateSearch search = tune_rate(options, monitor);
        *lr = search.lr;
        monitor.found(views::FindingsKind::Rates, rate_section(search));
        return tr("The learning rate is now %1.").arg(search.lr);
    };
}

JobRunner::Work Tasks::search(const RunOptions& options) {
    return [options](JobMonitor& monitor) {
        const SearchResult result = tune_precision(options, monitor);
        monitor.searched(result);
        return tr("The winner is applied. Its error is %1 on the search's rows and %2 on unseen ones (measured). Click "
                  "a point to apply another.")
            .arg(result.winner.error, 0, 'g', 2)
            .arg(result.confirmed_error, 0, 'g', 2);
    };
}

JobRunner::Work Tasks::parity(const RunOptions& options) {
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

JobRunner::Work Tasks::demo(const std::string& name, const fs::path& folder) {
    return [name, folder](TrainMonitor& monitor) {
        const Demo& chosen = find_demo(name);
        const DemoResult result = run_demo(chosen, {.out = folder}, monitor);
        return (chosen.reads_images() ? tr("The demo's model is right on %1% of %2 test images (measured).")
                                      : tr("The demo's model answers %1% of %2 held-out questions exactly (measured)."))
            .arg(QString::number(100 * result.accuracy, 'f', 1), qt(format_count(result.questions)));
    };
}

} // namespace vernier::workbench
