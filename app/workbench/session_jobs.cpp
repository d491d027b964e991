// The jobs of a Session that go through its queue.

#include "app/workbench/detached.h"
#include "app/workbench/session.h"
#include "app/workbench/tasks.h"
#include "engine/options/option_table.h"
#include "engine/train/resume.h"
#include "engine/train/sources.h"
#include "views/parity/parity_panel.h"
#include "views/precision/precision_panel.h"
#include "views/qt_string.h"
#include "views/roofline/roofline_panel.h"
#include "views/training/saved_view.h"
#include "views/training/scores_view.h"
#include "views/training/training_panel.h"

#include <QApplication>

namespace vernier::workbench {

using namespace views;

namespace {

QString name_of_run(const std::string& folder) {
    return qt((fs::path(folder) / "").parent_path().filename().string());
}

} // namespace

void Session::connect_queue() {
    JobRunner& runner = queue_.runner();
    connect_run_news(runner);
    connect(&queue_, &JobQueue::started, this, &Session::begin_job);
    connect(&queue_, &JobQueue::ended, this, &Session::end_job);
    connect(&queue_, &JobQueue::stopping, this, &Session::update_controls);
    connect(&runner, &JobRunner::progressed, this,
            [this](const QString& text) { show_status(queue_.running()->activity, text); });
    connect(&runner, &JobRunner::held, this,
            [this] { show_status(Activity::Training, tr("Paused. The run keeps its memory.")); });
    connect(&runner, &JobRunner::planned, this, [this](const PlanReport& report) {
        if (queue_.running()->activity == Activity::Training) {
            shows_runs_plan_ = true;
            panels_->training->set_emulated(report.plan->is_emulated());
        }
    });
    connect(&runner, &JobRunner::began, this, [this] {
        if (const std::optional<RunOptions>& form = queue_.running()->form) {
            Q_EMIT options_recorded(*form);
        }
    });
    connect(&runner, &JobRunner::searched, panels_->precision, &PrecisionPanel::show_search);
    connect(&runner, &JobRunner::compared, panels_->parity, &ParityPanel::show_result);

    TrainingPanel* training = panels_->training;
    connect(training, &TrainingPanel::start_requested, this, &Session::start_run);
    connect(training, &TrainingPanel::detached_start_requested, this, &Session::start_detached);
    connect(training, &TrainingPanel::resume_requested, this, &Session::resume_run);
    connect(training, &TrainingPanel::pause_requested, &runner, &JobRunner::set_paused);
    connect(training, &TrainingPanel::pause_requested, this, [training] { training->set_status({}); });
    connect(training, &TrainingPanel::estimate_requested, this, [this] {
        if (const std::optional<RunOptions> options = read_form()) {
            queue_.add({tr("Estimate the time"), Activity::Other, Tasks::estimate(*options)});
        }
    });
    connect(&training->saved(), &SavedView::export_requested, this, [this, training] {
        Q_EMIT notices_outdated();
        ExportRequest request = training->saved().request();
        if (request.dtype.empty()) {
            request.policy = read_form().value_or(RunOptions{}).policy;
        }
        queue_.add({tr("Export %1").arg(name_of_run(run_)), Activity::Other, Tasks::export_run(run_, request)});
    });
    connect_scores_and_rates();
    connect(panels_->precision, &PrecisionPanel::search_requested, this, &Session::start_search);
    connect(panels_->parity, &ParityPanel::start_requested, this, &Session::start_parity);
    connect(&profiler_, &Profiler::work_requested, this, [this](const QString& title, const JobRunner::Work& work) {
        Q_EMIT notices_outdated();
        queue_.add({title, Activity::Measuring, work});
    });
    connect(&profiler_, &Profiler::tuned, this, [this, training] {
        training->form().edit("tuning", "auto");
        replan();
    });
    connect(training, &TrainingPanel::stop_requested, this, &Session::stop);
    connect(panels_->precision, &PrecisionPanel::stop_requested, this, &Session::stop);
    connect(panels_->parity, &ParityPanel::stop_requested, this, &Session::stop);
    connect(panels_->roofline, &RooflinePanel::stop_requested, this, &Session::stop);
}

void Session::connect_scores_and_rates() {
    TrainingPanel* training = panels_->training;
    const auto winner = std::make_shared<double>();
    connect(&training->scores(), &ScoresView::score_requested, this, [this, training] {
        if (const std::optional<RunOptions> options = read_form()) {
            training->scores().clear();
            queue_.add({tr("Score %1").arg(name_of_run(run_)), Activity::Other,
                        Tasks::score(*options, run_, training->scores().choices())});
        }
    });
    connect(training, &TrainingPanel::race_requested, this, [this, winner] {
        if (const std::optional<RunOptions> options = read_form()) {
            queue_.add({tr("Search for a learning rate"), Activity::Other, Tasks::race(*options, winner)});
        }
    });
    connect(&queue_.runner(), &JobRunner::found, this,
            [training, winner](FindingsKind kind, const report::Section& findings) {
                if (kind == FindingsKind::Rates) {
                    training->rates().set_findings(findings);
                    training->form().edit("lr", QString::number(*winner));
                } else if (kind == FindingsKind::Scores) {
                    training->scores().add_section(findings);
                }
            });
}

bool Session::is_locked() const {
    const QueuedJob* job = queue_.running();
    return job != nullptr && (job->activity != Activity::Training || adopts_options_);
}

bool Session::can_stop() const {
    return is_busy() ? queue_.running()->state == QueuedJob::State::Running : can_stop_writer_;
}

void Session::stop() {
    if (is_busy()) {
        queue_.stop_running();
    } else if (std::exchange(can_stop_writer_, false)) {
        Detached::stop(run_);
        update_controls();
        show_status(Activity::Training, tr("The run is finishing its step, and will then save."));
    }
}

std::optional<RunOptions> Session::options_of_next_run(const char* folder_prefix) {
    return read_form([&](RunOptions& options) {
        for (int number = 1; options.out.empty(); ++number) {
            const std::string folder = fs::absolute(fmt::format("runs/{}{}", folder_prefix, number));
            const auto is_to_write_there = [&](const QueuedJob& job) {
                return !job.is_over() && (job.run + '/').starts_with(folder + '/');
            };
            options.out = path_exists(folder) || std::ranges::any_of(queue_.jobs(), is_to_write_there) ? "" : folder;
        }
    });
}

void Session::queue_run(const RunOptions& options, std::optional<RunOptions> form) {
    queue_.add({tr("Train %1").arg(name_of_run(options.out)), Activity::Training, Tasks::train(options), options.out,
                std::move(form)});
}

void Session::start_run() {
    // Queue takes the place of Start, and so gets the second half of a double click.
    const bool is_same_click = since_started_.seconds() < 1e-3 * QApplication::doubleClickInterval() &&
                               !queue_.jobs().empty() && !queue_.jobs().back().is_over() &&
                               form_equals(queue_.jobs().back().form);
    if (const std::optional<RunOptions> next = is_same_click ? std::nullopt : options_of_next_run()) {
        since_started_ = {};
        queue_run(*next, options());
    }
}

void Session::start_detached() {
    if (const std::optional<RunOptions> next = options_of_next_run()) {
        queue_.add({tr("Start %1 detached").arg(name_of_run(next->out)), Activity::Other, Detached::start(*next),
                    next->out, options()});
    }
}

/// A run of a sweep has options of its own, which the form's must not replace.
void Session::resume_run() {
    const std::optional<RunOptions> next = read_form([this](RunOptions& read) {
        read = run_is_of_form_ ? read : options_to_resume(run_);
        read.out = run_;
        use_own_sources(read_run_options(fs::path(run_) / run_options_file), read);
    });
    if (next) {
        queue_.add({tr("Resume %1").arg(name_of_run(run_)), Activity::Training, Tasks::train(*next, true), run_,
                    run_is_of_form_ ? std::optional(options()) : std::nullopt});
    }
}

void Session::start_demo(const QString& name) {
    close_model();
    adopts_options_ = true;
    const std::string folder = demo_runs_.filePath(QStringLiteral("demo-%1").arg(++demos_started_)).toStdString();
    queue_.add({tr("The demo"), Activity::Training, Tasks::demo(name.toStdString(), folder), folder});
}

void Session::start_search() {
    const std::optional<RunOptions> options =
        read_form([this](RunOptions& read) { panels_->precision->fill_in(read); });
    if (options && options->data.empty()) {
        Q_EMIT warned(tr("The search measures on your data. Choose a file for Data in the Training panel."), true);
    } else if (options) {
        queue_.add({tr("Search for a policy"), Activity::Searching, Tasks::search(*options)});
    }
}

void Session::start_parity() {
    const std::optional<RunOptions> options = read_form([this](RunOptions& read) { panels_->parity->fill_in(read); });
    if (options && options->data.empty() && options->reference.empty()) {
        Q_EMIT warned(tr("The check measures on your data. Choose a file for Data in the Training panel."), true);
    } else if (options) {
        panels_->parity->clear();
        queue_.add({tr("Check parity"), Activity::Comparing, Tasks::parity(*options)});
    }
}

void Session::show_run_of(const QueuedJob& job) {
    follower_.abandon();
    is_written_elsewhere_ = can_stop_writer_ = is_diagnosed_ = false;
    run_is_of_form_ = job.form || adopts_options_;
    if (std::exchange(run_, job.run) != job.run) {
        clear_run(); // One that is resumed stays in sight until it has begun.
    }
}

void Session::begin_job(const QueuedJob& job) {
    if (!tail_ && planner_.is_busy()) {
        planner_.abandon();
        replan_is_due_ = job.activity != Activity::Training; // A run shows its own plan.
    }
    if (job.activity == Activity::Training) {
        show_run_of(job);
    }
    show_status(job.activity, tr("Starting…"));
    update_controls();
}

/// To a run that has just been started with the form's options, which so stay as they are.
void Session::attach(const QueuedJob& job) {
    show_run_of(job);
    shows_runs_plan_ = true;
    panels_->training->set_emulated(report_.plan && report_.plan->is_emulated());
    follower_.start(Detached::follow(RunTail(run_), true));
    Q_EMIT options_recorded(job.form.value_or(RunOptions{}));
    Q_EMIT panel_wanted("training");
}

bool Session::form_equals(const std::optional<RunOptions>& options) const {
    try {
        return this->options() == options;
    } catch (const Error& /*malformed*/) {
        return false;
    }
}

void Session::end_job(const QueuedJob& job, const Failure& outcome) {
    const QString message = qt(outcome.message);
    const bool has_failed = outcome.exit_status != 0 && !outcome.stopped;
    const bool has_trained = job.activity == Activity::Training;
    const bool is_explained = has_failed && has_trained && is_diagnosed_;
    adopts_options_ = tail_ != nullptr;
    show_status(job.activity, outcome.stopped ? tr("Stopped.") : (has_failed ? QString() : message));
    // The panels go back to the form's plan, if the job changed the form or ran with other options.
    const bool shows_another = has_trained && (job.form ? !form_equals(job.form) : !run_is_of_form_);
    if (std::exchange(replan_is_due_, false) || (shows_another && !queue_.has_waiting())) {
        replan();
    }
    if (has_failed) {
        const QStringList lines = message.split('\n');
        Q_EMIT warned(is_explained ? lines.front() + ' ' + lines.back() : message, true);
    }
    if (is_explained) {
        Q_EMIT panel_wanted("numerics");
    }
    if (has_trained && is_run(job.run)) {
        comparer_.read({job.run});
    } else if (!job.run.empty() && outcome.exit_status == 0) {
        attach(job);
    }
    update_controls();
    Q_EMIT settled(outcome.exit_status, message);
}

void Session::show_status(Activity activity, const QString& text) {
    if (activity == Activity::Searching) {
        panels_->precision->set_status(text);
    } else if (activity == Activity::Comparing) {
        panels_->parity->set_status(text);
    } else if (activity == Activity::Measuring) {
        panels_->roofline->set_status(text);
    } else {
        panels_->training->set_status(text);
    }
}

} // namespace vernier::workbench
