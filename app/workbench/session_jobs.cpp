// The jobs of a Session that go through its queue.

#include "app/workbench/detached.h"
#include "app/workbench/session.h"
#include "app/workbench/tasks.h"
#include "engine/formats/policy_file.h"
#include "engine/options/option_table.h"
#include "engine/train/resume.h"
#include "engine/train/sources.h"
#include "views/engine_words.h"
#include "views/qt_string.h"
#include "views/words.h"

#include <QApplication>

namespace vernier::workbench {

using namespace views;

void Session::connect_requests() {
    Requests* requests = &document_->requests;
    connect(requests, &Requests::start, this, &Session::start_run);
    connect(requests, &Requests::start_detached, this, &Session::start_detached);
    connect(requests, &Requests::resume, this, &Session::resume_run);
    connect(requests, &Requests::stop, this, &Session::stop);
    connect(requests, &Requests::search, this, &Session::start_search);
    connect(requests, &Requests::check_parity, this, &Session::start_parity);
    connect(requests, &Requests::pause, this, [this](bool paused) {
        queue_.runner().set_paused(paused);
        show_status(Activity::Training, {});
    });
    connect(requests, &Requests::download, this, [this] {
        add_job({tr("Download %1").arg(qt(*document_->model)), Activity::Fetching, Tasks::download(*document_->model)});
    });
    connect(requests, &Requests::estimate, this, [this] {
        if (const std::optional<RunOptions> options = read_form()) {
            add_job({tr("Estimate the time"), Activity::Other, Tasks::estimate(*options)});
        }
    });
    connect(requests, &Requests::race, this, [this] {
        if (const std::optional<RunOptions> options = read_form()) {
            add_job({tr("Search for a learning rate"), Activity::Other, Tasks::race(*options)});
        }
    });
    connect(requests, &Requests::score, this, [this](const std::string& choices) {
        if (const std::optional<RunOptions> options = read_form()) {
            const std::string& run = document_->run->folder;
            document_->scoring.set({});
            add_job(
                {tr("Score %1").arg(Words::short_name(run)), Activity::Scoring, Tasks::score(*options, run, choices)});
        }
    });
    connect(requests, &Requests::foresee_export, this, [this](const ExportRequest& request) {
        document_->export_outlook.set({});
        foreseer_.start(Tasks::foresee_export(document_->run->folder, with_policy(request)));
    });
    connect(requests, &Requests::export_run, this, [this](const ExportRequest& request) {
        const std::string& run = document_->run->folder;
        add_job({tr("Export %1").arg(Words::short_name(run)), Activity::Exporting,
                 Tasks::export_run(run, with_policy(request))});
    });
    connect(&profiler_, &Profiler::work_requested, this,
            [this](const QString& title, const JobRunner::Work& work, bool is_for_device) {
                add_job({title, Activity::Measuring, work}, is_for_device);
            });
}

void Session::connect_queue() {
    JobRunner& runner = queue_.runner();
    connect_run_news(runner);
    connect(&queue_, &JobQueue::started, this, &Session::begin_job);
    connect(&queue_, &JobQueue::ended, this, &Session::end_job);
    connect(&queue_, &JobQueue::stopping, this, &Session::update_abilities);
    connect(&runner, &JobRunner::progressed, this, [this](const QString& text, double share) {
        document_->job.set({text, share});
        show_status(queue_.running()->activity, text);
    });
    connect(&runner, &JobRunner::held, this,
            [this] { show_status(Activity::Training, tr("Paused. The run keeps its memory.")); });
    connect(&runner, &JobRunner::planned, this, [this](const PlanReport& report) {
        const bool trains = queue_.running()->activity == Activity::Training;
        if (trains) {
            document_->run.edit([&](ShownRun& run) {
                run.options = report.options;
                run.is_emulated = report.plan->is_emulated();
            });
        }
        if (!is_job_left_behind()) {
            shows_runs_plan_ = trains;
            show_plan(report);
        }
    });
    connect(&runner, &JobRunner::scheduled, this, [this](const Schedule& schedule) {
        if (shows_runs_plan_) { // The planner may have been cut short by the start.
            document_->outlook.edit([&](Outlook& outlook) { outlook.schedule = schedule; });
        }
    });
    connect(&runner, &JobRunner::began, this, [this] {
        before_run_.reset();
        if (const std::optional<RunOptions>& form = queue_.running()->form) {
            Q_EMIT options_recorded(*form);
        }
    });
    connect(&runner, &JobRunner::showed, this, [this](const Change& change) {
        const Activity activity = queue_.running()->activity;
        if (!is_job_left_behind() || activity == Activity::Scoring ||
            activity == Activity::Exporting) { // Those are of the run.
            change(*document_);
        }
    });
}

void Session::add_job(QueuedJob job, bool is_for_device) {
    Q_EMIT notices_outdated();
    job.work = chatter_.once_unloaded(std::move(job.work));
    if (!is_for_device && !job.model) {
        job.model = *document_->model;
    }
    queue_.add(std::move(job));
}

bool Session::is_job_left_behind() const {
    return !adopts_options_ && queue_.running()->model.value_or(*document_->model) != *document_->model;
}

bool Session::is_locked() const {
    const QueuedJob* job = queue_.running();
    constexpr std::array apart{Activity::Training, Activity::Scoring, Activity::Exporting, Activity::Fetching};
    return job != nullptr && (adopts_options_ || std::ranges::count(apart, job->activity) == 0);
}

ExportRequest Session::with_policy(ExportRequest request) const {
    if (request.dtype.empty()) {
        request.policy = policy_source(document_->policy.policy());
    }
    return request;
}

bool Session::can_stop() const {
    return is_busy() ? queue_.running()->state == QueuedJob::State::Running : can_stop_writer_;
}

void Session::stop() {
    if (is_busy()) {
        queue_.stop_running();
    } else if (std::exchange(can_stop_writer_, false)) {
        Detached::stop(document_->run->folder);
        update_abilities();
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
    add_job({tr("Train %1").arg(Words::short_name(options.out)), Activity::Training, Tasks::train(options), options.out,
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
        add_job({tr("Start %1 detached").arg(Words::short_name(next->out)), Activity::Other, Detached::start(*next),
                 next->out, options()});
    }
}

/// A run of a sweep has options of its own, which the form's must not replace.
void Session::resume_run() {
    const std::string run = document_->run->folder;
    const std::optional<RunOptions> next = read_form([&](RunOptions& read) {
        read = form_of_run_ ? read : options_to_resume(run);
        read.out = run;
        use_own_sources(read_run_options(fs::path(run) / run_options_file), read);
    });
    if (next) {
        add_job({tr("Resume %1").arg(Words::short_name(run)), Activity::Training, Tasks::train(*next, true), run,
                 form_of_run_ ? std::optional(options()) : std::nullopt,
                 document_->is_run_of_open_model() ? *document_->model : next->model});
    }
}

void Session::start_demo(const QString& name) {
    close_model();
    adopts_options_ = true;
    const std::string folder = demo_runs_.filePath(QStringLiteral("demo-%1").arg(++demos_started_)).toStdString();
    add_job({tr("The demo"), Activity::Training, Tasks::demo(name.toStdString(), folder), folder});
}

void Session::start_search(const FillIn& fill_in) {
    const std::optional<RunOptions> options = read_form(fill_in);
    if (options && options->data.empty()) {
        Q_EMIT warned(tr("The search measures on your data. Choose a file on the Data page."), true);
    } else if (options) {
        add_job({tr("Search for a policy"), Activity::Searching, Tasks::search(*options)});
    }
}

void Session::start_parity(const FillIn& fill_in) {
    const std::optional<RunOptions> options = read_form(fill_in);
    if (options && options->data.empty() && options->reference.empty()) {
        Q_EMIT warned(tr("The check measures on your data. Choose a file on the Data page."), true);
    } else if (options) {
        document_->parity.set({});
        add_job({tr("Check parity"), Activity::Comparing, Tasks::parity(*options)});
    }
}

void Session::show_run_of(const QueuedJob& job) {
    follower_.abandon();
    is_written_elsewhere_ = can_stop_writer_ = false;
    form_of_run_ = job.model == *document_->model ? job.form : std::nullopt;
    if (document_->run->folder != job.run) { // One that is resumed stays in sight until it has begun.
        // Until the run has its own plan, the form's has resolved the same model.
        const PlanReport& report = document_->outlook->report;
        document_->run.set({job.run, form_of_run_ && report.plan ? report.options : job.form.value_or(RunOptions{})});
        document_->clear_run();
    }
}

void Session::begin_job(const QueuedJob& job) {
    if (!tail_ && planner_.is_busy() && !is_job_left_behind()) {
        planner_.abandon();
        replan_is_due_ = job.activity != Activity::Training; // A run shows its own plan.
    }
    if (job.activity == Activity::Training) {
        document_->problem.set({});
        before_run_ = document_->run->folder == job.run ? std::pair(*document_->run, form_of_run_)
                                                        : std::pair(ShownRun(), std::optional<RunOptions>());
        show_run_of(job);
    }
    document_->job.set({job.title});
    show_status(job.activity, tr("Starting…"));
    update_abilities();
}

/// To a run that has just been started with the form's options, which so stay as they are.
void Session::attach(const QueuedJob& job) {
    show_run_of(job);
    shows_runs_plan_ = form_of_run_.has_value();
    const Outlook& outlook = *document_->outlook;
    document_->run.edit(
        [&](ShownRun& run) { run.is_emulated = outlook.report.plan && outlook.report.plan->is_emulated(); });
    follower_.start(Detached::follow(RunTail(job.run), true));
    Q_EMIT options_recorded(job.form.value_or(RunOptions{}));
    Q_EMIT document_->requests.page("train");
}

void Session::end_job(const QueuedJob& job, const Failure& outcome) {
    const bool has_failed = outcome.exit_status != 0 && !outcome.stopped;
    const bool has_trained = job.activity == Activity::Training;
    adopts_options_ = tail_ != nullptr;
    const auto refused = std::exchange(before_run_, {});
    if (refused) {
        document_->run.set(refused->first);
        form_of_run_ = job.model == *document_->model ? refused->second : std::nullopt;
    }
    show_status(job.activity, outcome.stopped ? tr("Stopped.") : (has_failed ? QString() : qt(outcome.message)));
    // The pages go back to the form's plan, if the job changed the form or ran with other options.
    const bool shows_another = has_trained && shows_runs_plan_ && !form_equals(refused ? job.form : form_of_run_);
    if (std::exchange(replan_is_due_, false) || (shows_another && !queue_.has_waiting()) ||
        (refused && !has_new_plan_)) {
        replan();
    }
    if (has_failed) {
        tell_failure(job, outcome);
    }
    if (has_trained && !refused && is_run(job.run)) {
        librarian_.compare({job.run});
    } else if (!has_trained && !job.run.empty() && outcome.exit_status == 0) {
        attach(job);
    }
    update_abilities();
    Q_EMIT settled(outcome.exit_status, qt(outcome.message));
}

/// Where it can be mended: in Numerics, on the job's page, or at a field.
void Session::tell_failure(const QueuedJob& job, const Failure& outcome) {
    const Problem problem = Problem::from(outcome.message, document_->options);
    if (job.activity == Activity::Training && document_->progress->diagnosis) {
        show_status(job.activity, problem.text.section('\n', 0, 0));
        Q_EMIT document_->requests.page("numerics");
    } else if (job.activity == Activity::Scoring || job.activity == Activity::Exporting) {
        document_->set_status(job.activity, problem.text, true);
    } else if (outcome.exit_status == 2 && !problem.key.empty() && job.model == *document_->model) {
        document_->problem.set(problem);
    } else {
        Q_EMIT warned(problem.text, true);
    }
}

void Session::show_status(Activity activity, const QString& text) {
    document_->set_status(activity == Activity::Other ? Activity::Training : activity, text);
}

} // namespace vernier::workbench
