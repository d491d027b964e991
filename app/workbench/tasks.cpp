#include "app/workbench/tasks.h"

#include "app/workbench/detached.h"
#include "engine/core/units.h"
#include "engine/models/open_model.h"
#include "engine/options/option_subsets.h"
#include "engine/tools/checks/parity.h"
#include "engine/tools/demo.h"
#include "engine/tools/estimate.h"
#include "engine/tools/plan.h"
#include "engine/tools/scoring/score.h"
#include "engine/tools/tuning/tune_precision.h"
#include "engine/train/open_workload.h"
#include "engine/train/rate_race.h"
#include "engine/train/run_inputs.h"
#include "engine/train/train.h"
#include "views/document/document.h"
#include "views/qt_string.h"
#include "views/words.h"

namespace vernier::workbench {

using views::Document;
using views::qt;
using views::Words;

namespace {

TrainResult train_on_ranks(const RunOptions& options, bool resumes, JobMonitor& monitor) {
    Detached::train_on_ranks(options, resumes, monitor);
    TrainResult result = read_run(options.out).result();
    result.stopped = monitor.stop_requested();
    result.model = saved_by(options.out).value_or("");
    return result;
}

void show_outlook(const Outlook& outlook, JobMonitor& monitor) {
    monitor.planned(outlook.report);
    monitor.show([outlook](Document& document) { document.outlook.set(outlook); });
}

Index bytes_of(const ExportResult& result) {
    const std::vector<fs::path> files = is_folder(result.path) ? list_folder(result.path) : std::vector{result.path};
    Index bytes = 0;
    for (const fs::path& file : files) {
        bytes += is_folder(file) ? bytes_of({file}) : static_cast<Index>(fs::file_size(file));
    }
    return bytes;
}

} // namespace

JobRunner::Work Tasks::plan(const RunOptions& options) {
    return [options](JobMonitor& monitor) {
        try {
            show_outlook(foresee_run(options, monitor), monitor);
        } catch (const Error& error) {
            monitor.throw_if_stopped();
            if (!options.data.empty()) {
                show_outlook(foresee_run(without_data(options), monitor), monitor);
                monitor.show([message = std::string(error.what())](Document& document) {
                    document.problem.set(views::Problem::from(message, document.options, true));
                });
            }
            throw;
        }
        return QString();
    };
}

JobRunner::Work Tasks::plan_for(const RunOptions& options, const std::string& mode) {
    return [options, mode](TrainMonitor& monitor) {
        monitor.planned(plan_regardless(options, purpose_of_mode(mode), monitor));
        return QString();
    };
}

JobRunner::Work Tasks::plan_unfused(const PlanReport& fused) {
    return [fused](JobMonitor& monitor) {
        monitor.show(
            [plan = vernier::plan_unfused(fused, monitor)](Document& document) { document.unfused.set(plan); });
        return QString();
    };
}

JobRunner::Work Tasks::weigh_ways(const RunOptions& options, const std::string& mode) {
    return [options, purpose = purpose_of_mode(mode.empty() ? "train" : mode)](JobMonitor& monitor) {
        monitor.show([ways = ways_to_fit(options, purpose, monitor)](Document& document) { document.ways.set(ways); });
        return QString();
    };
}

JobRunner::Work Tasks::download(const std::string& model) {
    return [model](JobMonitor& monitor) {
        open_model(model, monitor)->bind_weights();
        monitor.show(
            [](Document& document) { document.outlook.edit([](Outlook& own) { own.needs_download = false; }); });
        return tr("Its weights are here now.");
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
                   .arg(Words::place(folder)) +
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
            summary += ' ' + tr("The validation loss went from %1 to %2.")
                                 .arg(*result.first_validation_loss, 0, 'f', 4)
                                 .arg(*saved, 0, 'f', 4);
        }
        return summary + ' ' +
               (options.lora ? tr("The adapter is in %1") : tr("The model is in %1")).arg(Words::place(result.model));
    };
}

JobRunner::Work Tasks::estimate(const RunOptions& options) {
    return [options](JobMonitor& monitor) {
        const TimeEstimate estimate = estimate_time(options, monitor);
        monitor.show([estimate](Document& document) {
            document.outlook.edit([&](Outlook& own) { own.seconds = estimate.seconds; });
        });
        return tr("A step takes %1 s. All %2 steps would take ≈ %3.")
            .arg(QString::number(estimate.step_seconds, 'g', 3), qt(format_count(estimate.steps)),
                 qt(format_duration(estimate.seconds)));
    };
}

JobRunner::Work Tasks::foresee_export(const fs::path& run, const ExportRequest& request) {
    return [run, request](JobMonitor& monitor) {
        monitor.show([outlook = vernier::foresee_export(run, request, monitor)](Document& document) {
            document.export_outlook.set(outlook);
        });
        return QString();
    };
}

JobRunner::Work Tasks::export_run(const fs::path& run, const ExportRequest& request) {
    return [run, request](JobMonitor& monitor) {
        const ExportResult result = export_job({.model = run}, request, monitor);
        const bool is_measured = request.format != "coreml";
        const views::Exported exported{request, bytes_of(result),
                                       is_measured ? std::optional(result.drift.weights) : std::nullopt,
                                       result.drift.kept};
        monitor.show([exported](Document& document) { document.exported.set(exported); });
        const QString place = tr("Exported to %1").arg(qt(request.to));
        return result.drift.tokens == 0 ? place
                                        : place + '\n' +
                                              tr("Loaded again, its logits differ by %1 of their norm.")
                                                  .arg(Words::percent(result.drift.logits));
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
        monitor.show([scoring](Document& document) { document.scoring.set(scoring); });
        return tr("Prompts that were scored: %1.").arg(scoring.predictions.size());
    };
}

JobRunner::Work Tasks::race(const RunOptions& options) {
    return [options](JobMonitor& monitor) {
        const RateSearch search = tune_rate(options, monitor);
        monitor.show([search](Document& document) {
            document.rates.set(rate_section(search));
            document.options.edit("lr", QString::number(search.lr));
        });
        return tr("The learning rate is now %1.").arg(search.lr);
    };
}

JobRunner::Work Tasks::search(const RunOptions& options) {
    return [options](JobMonitor& monitor) {
        const SearchResult result = tune_precision(options, monitor);
        monitor.show([result](Document& document) {
            document.search.set(result);
            document.policy.replace(result.winner.policy, tr("the search"));
        });
        return tr("The winner is applied. Its error is %1 on the search's rows and %2 on unseen ones. Click "
                  "a point to apply another.")
            .arg(result.winner.error, 0, 'g', 2)
            .arg(result.confirmed_error, 0, 'g', 2);
    };
}

JobRunner::Work Tasks::parity(const RunOptions& options) {
    return [options](JobMonitor& monitor) {
        const ParityResult result = check_parity(options, monitor);
        monitor.show([result](Document& document) { document.parity.set(result); });
        const LayerParity* departure = result.first_departure();
        if (departure == nullptr) {
            return tr("Every layer agrees, on %1 tokens.").arg(qt(format_count(result.tokens)));
        }
        return tr("%1 is the first layer to depart, by %2 where %3 is allowed.")
            .arg(qt(departure->name))
            .arg(departure->error, 0, 'g', 2)
            .arg(departure->tolerance, 0, 'g', 2);
    };
}

JobRunner::Work Tasks::demo(const std::string& name, const fs::path& folder) {
    return [name, folder](TrainMonitor& monitor) {
        const Demo& chosen = find_demo(name);
        const DemoResult result = run_demo(chosen, {.out = folder}, monitor);
        return (chosen.reads_images() ? tr("The demo's model is right on %1% of %2 test images.")
                                      : tr("The demo's model answers %1% of %2 held-out questions exactly."))
            .arg(QString::number(100 * result.accuracy, 'f', 1), qt(format_count(result.questions)));
    };
}

} // namespace vernier::workbench
