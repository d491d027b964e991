// The jobs of a Session that go through its queue.

#include "app/workbench/detached.h"
#include "app/workbench/session.h"
#include "app/workbench/tasks.h"
#include "views/parity_panel.h"
#include "views/precision_panel.h"
#include "views/roofline_panel.h"
#include "views/saved_view.h"
#include "views/style.h"
#include "views/training_panel.h"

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
            panels_->training->set_emulated(is_emulated(report.options));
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
        if (const std::optional<JobOptions> options = read_form()) {
            queue_.add({tr("Estimate the time"), Activity::Other, Tasks::estimate(*options)});
        }
    });
    connect(&training->saved(), &SavedView::export_requested, this, [this, training] {
        Q_EMIT notices_outdated();
        queue_.add({tr("Export %1").arg(name_of_run(run_)), Activity::Other,
                    Tasks::export_run(run_, training->saved().request())});
    });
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

bool Session::is_locked() const {
    const QueuedJob* job = queue_.running();
    return job != nullptr && (job->activity != Activity::Training || adopts_options_);
}

bool Session::can_stop() const {
    return is_busy() ? queue_.running()->state == QueuedJob::State::Running : is_written_elsewhere_;
}

void Session::stop() {
    if (is_busy()) {
        queue_.stop_running();
    } else if (is_written_elsewhere_) {
        Detached::stop(run_);
        show_status(Activity::Training, tr("The run is finishing its step, and will then save."));
    }
}

std::optional<JobOptions> Session::options_of_next_run(const char* folder_prefix) {
    return read_form([&](JobOptions& options) {
        for (int number = 1; options.out.empty(); ++number) {
            const std::string folder = fs::absolute(fmt::format("runs/{}{}", folder_prefix, number));
            const auto is_to_write_there = [&](const QueuedJob& job) {
                return !job.is_over() && (job.run + '/').starts_with(folder + '/');
            };
            options.out = path_exists(folder) || std::ranges::any_of(queue_.jobs(), is_to_write_there) ? "" : folder;
        }
    });
}

void Session::queue_run(const JobOptions& options) {
    queue_.add({tr("Train %1").arg(name_of_run(options.out)), Activity::Training, Tasks::train(options), options.out});
}

void Session::start_run() {
    if (const std::optional<JobOptions> options = options_of_next_run()) {
        queue_run(*options);
        Q_EMIT options_recorded();
    }
}

void Session::start_detached() {
    if (const std::optional<JobOptions> options = options_of_next_run()) {
        detaching_ = options->out;
        queue_.add({tr("Start %1 detached").arg(name_of_run(detaching_)), Activity::Other, Detached::start(*options)});
    }
}

void Session::resume_run() {
    if (std::optional<JobOptions> options = read_form()) {
        options->out = run_;
        queue_.add({tr("Resume %1").arg(name_of_run(run_)), Activity::Training, Tasks::train(*options, true), run_});
        Q_EMIT options_recorded();
    }
}

void Session::start_demo(const QString& name) {
    close_model();
    adopts_options_ = true;
    const std::string folder = demo_runs_.filePath(QStringLiteral("demo-%1").arg(++demos_started_)).toStdString();
    queue_.add({tr("The demo"), Activity::Training, Tasks::demo(name.toStdString(), folder), folder});
}

void Session::start_search() {
    const std::optional<JobOptions> options =
        read_form([this](JobOptions& read) { panels_->precision->fill_in(read); });
    if (options && options->data.empty()) {
        Q_EMIT warned(tr("The search measures on your data. Choose a file for Data in the Training panel."), true);
    } else if (options) {
        queue_.add({tr("Search for a policy"), Activity::Searching, Tasks::search(*options)});
    }
}

void Session::start_parity() {
    const std::optional<JobOptions> options = read_form([this](JobOptions& read) { panels_->parity->fill_in(read); });
    if (options && options->data.empty() && options->reference.empty()) {
        Q_EMIT warned(tr("The check measures on your data. Choose a file for Data in the Training panel."), true);
    } else if (options) {
        panels_->parity->clear();
        queue_.add({tr("Check parity"), Activity::Comparing, Tasks::parity(*options)});
    }
}

void Session::begin_job(const QueuedJob& job) {
    if (!tail_) {
        planner_.abandon();
    }
    if (job.activity == Activity::Training) {
        follower_.abandon();
        is_written_elsewhere_ = is_diagnosed_ = false;
        if (std::exchange(run_, job.run) != job.run) {
            clear_run(); // One that is resumed stays in sight until it has begun.
        }
    }
    show_status(job.activity, tr("Starting…"));
    update_controls();
}

void Session::end_job(const QueuedJob& job, const Failure& outcome) {
    const QString message = qt(outcome.message);
    const bool has_failed = outcome.exit_status != 0 && !outcome.stopped;
    const bool is_explained = has_failed && job.activity == Activity::Training && is_diagnosed_;
    adopts_options_ = tail_ != nullptr;
    show_status(job.activity, outcome.stopped ? tr("Stopped.") : (has_failed ? QString() : message));
    if (std::exchange(replan_is_due_, false)) {
        replan(); // For what a search or a tuning has applied.
    }
    if (has_failed) {
        const QStringList lines = message.split('\n');
        Q_EMIT warned(is_explained ? lines.front() + ' ' + lines.back() : message, true);
    }
    if (is_explained) {
        Q_EMIT panel_wanted("numerics");
    }
    if (!job.run.empty() && is_run(job.run)) {
        comparer_.read({job.run});
    }
    update_controls();
    if (const std::string folder = std::exchange(detaching_, {}); !folder.empty() && outcome.exit_status == 0) {
        Q_EMIT options_recorded();
        Q_EMIT detached(qt(folder));
    } else {
        Q_EMIT settled(outcome.exit_status, message);
    }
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
