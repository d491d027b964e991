// Opening and planning. session_jobs.cpp has what goes through the queue.

#include "app/workbench/session.h"

#include "app/workbench/detached.h"
#include "app/workbench/tasks.h"
#include "engine/formats/policy_file.h"
#include "engine/models/open_model.h"
#include "engine/options/option_table.h"
#include "engine/tools/plan.h"
#include "views/engine_words.h"
#include "views/qt_string.h"

#include <QTimer>

namespace vernier::workbench {

using namespace views;

namespace {

void require_opens(const std::string& name, const Monitor& monitor) {
    QuietMonitor quiet(monitor); // Opening it will give the same warnings.
    if (is_run(name)) {
        std::ignore = read_run_options(fs::path(name) / run_options_file);
    } else {
        std::ignore = open_model(name, quiet);
    }
}

/// Whether one small file shows that it does. An adapter's base may be on the hub.
bool opens_from_here(const std::string& name) {
    try {
        if (!path_exists(name) || path_exists(fs::path(name) / adapter_config_file)) {
            return false;
        }
        require_opens(name, Monitor());
        return true;
    } catch (const Error& /*is_found_again_and_shown*/) {
        return false;
    }
}

} // namespace

Session::Session(Document& document)
    : document_(&document),
      previewer_(document),
      chatter_(document),
      librarian_(document),
      profiler_(document, [this] { return read_form(); }),
      planner_(document),
      adviser_(document),
      unfuser_(document),
      foreseer_(document) {
    connect_document();
    connect_planners();
    connect_follower();
    connect_requests();
    connect_queue();
    update_abilities();
}

void Session::complain(const std::string& message) {
    Q_EMIT notices_outdated();
    Q_EMIT warned(in_windows_words(message), true);
}

void Session::connect_document() {
    const auto show_error = [this](const QString& message) { complain(message.toStdString()); };
    const auto follow_edit = [this] {
        keep_options();
        replan();
    };
    Requests* requests = &document_->requests;
    connect(&document_->options, &OptionsDocument::edited, this, follow_edit);
    connect(&document_->policy, &PolicyDocument::edited, this, follow_edit);
    // Queued, since a new policy plans again.
    document_->outlook.watch(this, [this] {
        QTimer::singleShot(0, this, [this] {
            if (const PlanPtr& plan = document_->outlook->report.plan) {
                document_->policy.follow_device(plan->device.has_bf16_tensor_cores());
            }
        });
    });
    connect(&document_->policy, &PolicyDocument::fastest_requested, this, &Session::choose_fastest_policy);
    connect(requests, &Requests::plan_unfused, this,
            [this] { unfuser_.start(Tasks::plan_unfused(document_->outlook->report)); });
    connect(requests, &Requests::read_data, this, [this](bool again) {
        if (again) {
            replan();
        }
    });
    connect(requests, &Requests::complaint, this, show_error);
    connect(&profiler_, &Profiler::failed, this, show_error);
    connect(&librarian_, &Librarian::failed, this, show_error);
    connect(&chatter_, &Chatter::warned, this,
            [this](const QString& message) { Q_EMIT warned(in_windows_words(message.toStdString()), false); });
    document_->sizing_mode.watch(this, &Session::replan);
}

void Session::connect_run_news(JobRunner& runner) {
    connect(&runner, &JobRunner::began, document_, &Document::clear_run);
    connect(&runner, &JobRunner::logged, document_, &Document::add_events);
    connect(&runner, &JobRunner::scheduled, this, [this](const Schedule& schedule) {
        document_->progress.edit([&](RunProgress& progress) {
            progress.schedule = schedule;
            progress.planned_steps = schedule.steps;
        });
    });
    connect(&runner, &JobRunner::probed, this, [this](const NumericsRecord& record) {
        document_->numerics.edit([&](std::vector<NumericsRecord>& all) { all.push_back(record); });
    });
    connect(&runner, &JobRunner::checkpointed, this,
            [this](const std::vector<Checkpoint>& all) { document_->checkpoints.set(all); });
    connect(&runner, &JobRunner::warned, this,
            [this](const QString& message) { Q_EMIT warned(in_windows_words(message.toStdString()), false); });
    connect(&runner, &JobRunner::measured, this, [this](Index peak_bytes) {
        if (shows_runs_plan_ && document_->sizing_mode->empty()) {
            document_->sizing.edit([&](Sizing& sizing) { sizing.measured_bytes = peak_bytes; });
        }
    });
}

void Session::connect_planners() {
    connect(&opener_, &JobRunner::finished, this, [this] {
        std::exchange(after_check_, nullptr)();
        update_abilities();
    });
    connect(&opener_, &JobRunner::failed, this, [this](const Failure& failure) {
        complain(failure.message);
        update_abilities();
        Q_EMIT settled(failure.exit_status, qt(failure.message));
    });
    connect_run_news(planner_);
    connect(&planner_, &JobRunner::planned, this, &Session::show_plan);
    connect(&planner_, &JobRunner::finished, this,
            [this](const QString& summary) { end_planning({summary.toStdString(), 0}); });
    connect(&planner_, &JobRunner::failed, this, &Session::end_planning);
    connect(&sizer_, &JobRunner::planned, this, &Session::show_sizing);
    for (JobRunner* runner : {&opener_, &planner_}) {
        connect(runner, &JobRunner::progressed, this, [this](const QString& text, double share) {
            if (!is_busy()) {
                document_->job.set({text, share});
            }
        });
    }
    for (JobRunner* runner : {&sizer_, &adviser_, &unfuser_, &follower_}) {
        connect(runner, &JobRunner::failed, this,
                [this](const Failure& failure) { Q_EMIT warned(in_windows_words(failure.message), true); });
    }
}

void Session::connect_follower() {
    connect_run_news(follower_);
    connect(&follower_, &JobRunner::watched, this, &Session::show_writer);
    connect(&follower_, &JobRunner::failed, this, [this] {
        is_written_elsewhere_ = can_stop_writer_ = false;
        show_status(Activity::Training, tr("The run is no longer followed. Open it again to try anew."));
        update_abilities();
    });
}

bool Session::is_reading() const {
    return previewer_.is_busy() || profiler_.is_busy() || librarian_.is_busy() || sizer_.is_busy() ||
           adviser_.is_busy() || unfuser_.is_busy() || foreseer_.is_busy();
}

void Session::check_opens(const std::string& name, std::function<void()> go_on) {
    if (opens_from_here(name)) {
        return go_on();
    }
    after_check_ = std::move(go_on);
    opener_.start([name](Monitor& monitor) {
        require_opens(name, monitor);
        return QString();
    });
    update_abilities();
}

void Session::open_model(const std::string& name) {
    close_model();
    document_->model.set(name);
    plan_now();
}

void Session::open_options(const RunOptions& options) {
    close_model();
    document_->model.set(options.model);
    document_->options.adopt(with_settled_policy(options));
    plan_now();
    if (!planner_.is_busy()) {
        Q_EMIT settled(0, {}); // They name no model.
    }
}

void Session::open_run(const std::string& folder, bool resumes) {
    close_model();
    document_->run.set({folder});
    resumes_once_open_ = resumes;
    adopts_options_ = shows_runs_plan_ = true;
    tail_ = std::make_shared<RunTail>(folder);
    planner_.start(Tasks::open_run(tail_));
    update_abilities();
}

void Session::close_model() {
    for (JobRunner* runner : {&opener_, &planner_, &sizer_, &adviser_, &unfuser_}) {
        runner->abandon();
    }
    if (std::exchange(form_is_adopted_, false)) {
        document_->options.adopt({}); // Those options were for another model.
    }
    tail_.reset();
    form_of_run_.reset();
    adopts_options_ = shows_runs_plan_ = resumes_once_open_ = false;
    Q_EMIT notices_outdated();
    document_->clear_model();
    previewer_.set_options({});
    const std::optional<Activity> running = document_->can->running;
    if (running != Activity::Training && running != Activity::Scoring && running != Activity::Exporting) {
        follower_.abandon();
        is_written_elsewhere_ = can_stop_writer_ = false;
        document_->run.set({});
        document_->clear_run();
    }
}

RunOptions Session::options() const {
    RunOptions options = document_->options.read();
    options.model = *document_->model;
    return options;
}

bool Session::form_equals(const std::optional<RunOptions>& options) const {
    try {
        return options && this->options() == options;
    } catch (const Error& /*malformed*/) {
        return false;
    }
}

std::optional<RunOptions> Session::read_form(const FillIn& fill_in) {
    Q_EMIT notices_outdated();
    try {
        RunOptions read = options();
        if (fill_in) {
            fill_in(read);
        }
        return read;
    } catch (const std::exception& exception) {
        const std::string message = explain(exception).message;
        const Problem problem = Problem::from(message, document_->options);
        problem.key.empty() ? complain(message) : document_->problem.set(problem);
        return std::nullopt;
    }
}

void Session::replan() {
    // Disabling the form takes the focus from a field, which counts as an edit.
    replan_is_due_ = is_locked();
    if (!replan_is_due_ && !tail_) {
        plan_now();
    }
}

void Session::plan_now() {
    document_->problem.set({});
    const std::optional<RunOptions> options = read_form();
    if (options) {
        previewer_.set_options(*options);
    }
    if (options && !options->model.empty()) {
        shows_runs_plan_ = has_new_plan_ = false;
        planner_.start(Tasks::plan(*options));
        plan_other_mode(*options);
    }
    update_abilities();
}

void Session::plan_other_mode(const RunOptions& options) {
    sizer_.abandon();
    if (!document_->sizing_mode->empty()) {
        sizer_.start(Tasks::plan_for(options, *document_->sizing_mode));
    }
}

void Session::adopt(RunOptions options) {
    adopts_options_ = false;
    form_is_adopted_ = true;
    document_->model.set(options.model);
    queue_.set_model_of_running(options.model);
    options.out.clear(); // That folder is taken.
    if (options.gemm == "packed" || options.gemm == "accelerate" || options.gemm == "cublaslt" ||
        options.gemm == "tiled") {
        options.gemm.clear(); // A run records its default, but one that is named keeps tuning from trying others.
    }
    const RunOptions usual = with_dependent_defaults({.optimizer = options.optimizer, .outliers = options.outliers});
    for (const char* key : {"beta1", "beta2", "epsilon", "momentum", "outlier_window", "outlier_threshold"}) {
        if (const OptionSpec& spec = option_spec(key); spec.text(options) == spec.text(usual)) {
            spec.copy({}, options); // So that the form shows only what was chosen.
        }
    }
    document_->options.adopt(options);
    previewer_.set_options(options);
    plan_other_mode(options);
    form_of_run_ = this->options();
    Q_EMIT options_recorded(*form_of_run_);
    update_abilities();
}

void Session::show_plan(const PlanReport& report) {
    if (adopts_options_) {
        document_->run.edit([&](ShownRun& run) { run = {run.folder, report.options, report.plan->is_emulated()}; });
        adopt(report.options);
    }
    has_new_plan_ = true;
    unfuser_.abandon();
    document_->earlier_plan = document_->outlook->report.plan;
    document_->outlook.edit([&](Outlook& outlook) { outlook.report = report; });
    if (document_->sizing_mode->empty()) {
        show_sizing(report);
    }
    document_->focus.set_plan(report.plan);
    profiler_.follow(report);
    update_abilities();
}

void Session::show_sizing(const PlanReport& report) {
    adviser_.abandon();
    document_->ways.set({});
    document_->sizing.set({report});
    if (!report.fits()) {
        adviser_.start(Tasks::weigh_ways(report.options, *document_->sizing_mode));
    }
}

void Session::choose_fastest_policy() {
    const PlanReport& report = document_->outlook->report;
    if (!report.plan) {
        Q_EMIT warned(tr("Open a model first: its plan says which device the policy is for."), false);
        return;
    }
    const std::string name = fastest_preset(report.plan->device, report.options.seq.has_value()).name;
    document_->policy.replace(load_policy(name), PolicyDocument::tr("choosing %1").arg(qt(name)));
}

void Session::end_planning(const Failure& outcome) {
    const bool has_failed = outcome.exit_status != 0;
    if (const std::shared_ptr<RunTail> tail = std::exchange(tail_, nullptr)) {
        adopts_options_ = false;
        if (has_failed) {
            complain(outcome.message);
        } else {
            show_status(Activity::Training, qt(outcome.message));
            follower_.start(Detached::follow(*tail));
            librarian_.compare({document_->run->folder});
        }
    } else if (has_failed && !has_new_plan_) {
        document_->outlook.set({}); // So that the last plan is not taken for that of these options.
        document_->problem.set(Problem::from(outcome.message, document_->options));
    }
    update_abilities();
    Q_EMIT settled(outcome.exit_status, qt(outcome.message));
    if (std::exchange(resumes_once_open_, false) && !has_failed) {
        resume_run();
    }
}

void Session::show_writer(std::optional<int> writer) {
    is_written_elsewhere_ = writer.has_value();
    can_stop_writer_ = writer && Detached::can_stop(*writer);
    show_status(Activity::Training,
                writer ? tr("Attached: process %1 is training this run, and goes on if the window closes.").arg(*writer)
                       : tr("The run's process has ended."));
    if (!writer) {
        librarian_.compare({document_->run->folder});
    }
    if (!writer && document_->progress->diagnosis) {
        Q_EMIT document_->requests.page("numerics");
    }
    update_abilities();
}

void Session::update_abilities() {
    const QueuedJob* job = queue_.running();
    const ShownRun& run = *document_->run;
    const PlanReport& report = document_->outlook->report;
    const bool has_model = !document_->model->empty();
    const bool is_training = job != nullptr && job->activity == Activity::Training;
    const bool is_at_rest = !run.folder.empty() && !is_written_elsewhere_ && !is_training && !tail_;
    const bool has_result = is_at_rest && saved_by(run.folder);
    if (const bool is_of_options = form_equals(form_of_run_);
        has_result != run.has_result || is_of_options != run.is_of_options) {
        document_->run.edit([&](ShownRun& own) {
            own.has_result = has_result;
            own.is_of_options = is_of_options;
        });
    }
    const bool is_planning = planner_.is_busy() || opener_.is_busy() || (is_training && has_model && !has_new_plan_);
    if (const std::optional<Schedule>& schedule = document_->outlook->schedule;
        schedule && is_written_elsewhere_ && run.is_of_options && !is_planning) {
        document_->progress.edit([&](RunProgress& progress) { progress.planned_steps = schedule->steps; });
    }
    if (job == nullptr && !is_planning) {
        document_->job.set({});
    }
    document_->can.set({.running = job != nullptr ? std::optional(job->activity) : std::nullopt,
                        .is_planning = is_planning,
                        .is_following = is_written_elsewhere_,
                        .edit = !is_locked(),
                        .start = has_model && job == nullptr,
                        .queue = has_model && !is_locked(),
                        .resume = has_model && job == nullptr && is_at_rest,
                        .pause = is_training && can_stop() && run.options.ranks == 1,
                        .stop = can_stop(),
                        .use_run = job == nullptr && !run.folder.empty(),
                        // A job in progress has the memory. A network writes no text.
                        .chat = has_model && job == nullptr && (!report.plan || report.options.seq)});
}

} // namespace vernier::workbench
