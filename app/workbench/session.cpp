// Opening and planning. session_jobs.cpp has what goes through the queue.

#include "app/workbench/session.h"

#include "app/workbench/detached.h"
#include "app/workbench/tasks.h"
#include "engine/core/units.h"
#include "engine/formats/policy_file.h"
#include "engine/models/model.h"
#include "engine/models/open_model.h"
#include "engine/options/option_table.h"
#include "engine/tools/plan.h"
#include "views/compare/compare_panel.h"
#include "views/data/data_panel.h"
#include "views/generation/prompt_panel.h"
#include "views/graph/graph_panel.h"
#include "views/memory/memory_panel.h"
#include "views/memory/sizing_bar.h"
#include "views/numerics/numerics_panel.h"
#include "views/parity/parity_panel.h"
#include "views/precision/precision_panel.h"
#include "views/qt_string.h"
#include "views/roofline/roofline_panel.h"
#include "views/training/saved_view.h"
#include "views/training/training_panel.h"
#include "views/words.h"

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

Session::Session(Panels& panels)
    : panels_(&panels),
      previewer_(*panels.data),
      prompter_(*panels.prompt, panels.training->form()),
      replier_(panels.training->replies(), panels.training->form()),
      comparer_(*panels.compare),
      profiler_(*panels.roofline, queue_.runner(), [this] { return read_form(); }) {
    connect_panels();
    connect_planners();
    connect_queue();
    connect_follower();
    update_controls();
}

void Session::connect_panels() {
    const auto show_error = [this](const QString& message) {
        Q_EMIT notices_outdated();
        Q_EMIT warned(message, true);
    };
    const auto follow_edit = [this] {
        keep_options();
        replan();
    };
    connect(&panels_->training->form(), &OptionsForm::edited, this, follow_edit);
    connect(panels_->policy, &PolicyDocument::edited, this, follow_edit);
    connect(panels_->policy, &PolicyDocument::fastest_requested, this, &Session::choose_fastest_policy);
    connect(&panels_->memory->sizing(), &SizingBar::mode_changed, this, &Session::replan);
    connect(panels_->graph, &GraphPanel::unfused_plan_wanted, this, &Session::plan_unfused);
    connect(panels_->precision, &PrecisionPanel::failed, this, show_error);
    connect(&profiler_, &Profiler::failed, this, show_error);
    connect(&comparer_, &Comparer::failed, this, show_error);
}

void Session::connect_run_news(JobRunner& runner) {
    connect(&runner, &JobRunner::began, this, &Session::clear_run);
    connect(&runner, &JobRunner::planned, this, &Session::show_plan);
    connect(&runner, &JobRunner::scheduled, panels_->training, &TrainingPanel::show_schedule);
    connect(&runner, &JobRunner::probed, panels_->numerics, &NumericsPanel::add_record);
    connect(&runner, &JobRunner::checkpointed, &panels_->training->saved(), &SavedView::set_checkpoints);
    connect(&runner, &JobRunner::warned, this, [this](const QString& message) { Q_EMIT warned(message, false); });
    connect(&runner, &JobRunner::logged, this, [this](const std::vector<RunEvent>& events) {
        panels_->training->add_events(events);
        panels_->numerics->add_events(events);
        is_diagnosed_ = std::holds_alternative<NonFiniteEvent>(events.back());
    });
    connect(&runner, &JobRunner::measured, this, [this](Index peak_bytes) {
        if (shows_runs_plan_ && panels_->memory->sizing().mode() == "train") {
            panels_->memory->set_measured(peak_bytes);
        }
    });
}

void Session::connect_planners() {
    connect(&opener_, &JobRunner::finished, this, [this] {
        std::exchange(after_check_, nullptr)(true);
        update_controls();
    });
    connect(&opener_, &JobRunner::failed, this, [this](const Failure& failure) {
        std::exchange(after_check_, nullptr)(false);
        Q_EMIT notices_outdated();
        Q_EMIT warned(qt(failure.message), true);
        update_controls();
        Q_EMIT settled(failure.exit_status, qt(failure.message));
    });
    connect_run_news(planner_);
    connect(&planner_, &JobRunner::progressed, this, [this](const QString& text) { Q_EMIT described(text); });
    connect(&planner_, &JobRunner::finished, this,
            [this](const QString& summary) { end_planning({summary.toStdString(), 0}); });
    connect(&planner_, &JobRunner::failed, this, &Session::end_planning);
    connect(&sizer_, &JobRunner::planned, panels_->memory, &MemoryPanel::set_report);
    connect(&unfuser_, &JobRunner::planned, this,
            [this](const PlanReport& report) { panels_->graph->set_unfused_plan(report.plan); });
    for (JobRunner* runner : {&sizer_, &unfuser_, &follower_}) {
        connect(runner, &JobRunner::failed, this,
                [this](const Failure& failure) { Q_EMIT warned(qt(failure.message), true); });
    }
}

void Session::connect_follower() {
    connect_run_news(follower_);
    connect(&follower_, &JobRunner::watched, this, &Session::show_writer);
    connect(&follower_, &JobRunner::failed, this, [this] {
        is_written_elsewhere_ = can_stop_writer_ = false;
        panels_->training->set_status(tr("The run is no longer followed. Open it again to try anew."));
        update_controls();
    });
}

bool Session::is_reading() const {
    return previewer_.is_busy() || profiler_.is_busy() || comparer_.is_busy() || sizer_.is_busy() ||
           unfuser_.is_busy() || panels_->graph->is_busy();
}

void Session::check_opens(const std::string& name, std::function<void(bool)> go_on) {
    if (name.empty() || opens_from_here(name)) {
        return go_on(true);
    }
    after_check_ = std::move(go_on);
    opener_.start([name](Monitor& monitor) {
        require_opens(name, monitor);
        return QString();
    });
    update_controls();
}

void Session::open_model(const std::string& name) {
    close_model();
    model_ = name;
    replan();
}

void Session::open_options(const RunOptions& options) {
    close_model();
    model_ = options.model;
    panels_->training->form().set_options(with_settled_policy(options));
    replan();
    if (!is_planning()) {
        Q_EMIT settled(0, {}); // They name no model.
    }
}

void Session::open_run(const std::string& folder) {
    close_model();
    run_ = folder;
    adopts_options_ = run_is_of_form_ = shows_runs_plan_ = true;
    tail_ = std::make_shared<RunTail>(folder);
    planner_.start(Tasks::open_run(tail_));
    update_controls();
}

void Session::close_model() {
    for (JobRunner* runner : {&opener_, &planner_, &sizer_, &unfuser_, &follower_}) {
        runner->abandon();
    }
    if (std::exchange(form_is_adopted_, false)) {
        panels_->training->form().set_options({}); // Those options were for another model.
    }
    model_.clear();
    run_.clear();
    tail_.reset();
    report_ = {};
    adopts_options_ = is_written_elsewhere_ = can_stop_writer_ = false;
    Q_EMIT notices_outdated();
    Q_EMIT described({});
    panels_->focus->set_plan(nullptr);
    panels_->memory->set_report({});
    panels_->precision->clear();
    panels_->parity->clear();
    panels_->roofline->clear_profiles();
    previewer_.set_options({});
    clear_run();
}

void Session::clear_run() {
    is_diagnosed_ = false;
    panels_->training->clear_run();
    panels_->numerics->clear_run();
}

RunOptions Session::options() const {
    RunOptions options = panels_->training->form().options();
    options.model = model_;
    return options;
}

std::optional<RunOptions> Session::read_form(const std::function<void(RunOptions&)>& fill_in) {
    Q_EMIT notices_outdated();
    try {
        RunOptions read = options();
        if (fill_in) {
            fill_in(read);
        }
        return read;
    } catch (const std::exception& exception) {
        Q_EMIT warned(qt(explain(exception).message), true);
        return std::nullopt;
    }
}

void Session::replan() {
    // Disabling the form takes the focus from a field, which counts as an edit.
    replan_is_due_ = is_locked();
    if (replan_is_due_ || tail_) {
        return;
    }
    const std::optional<RunOptions> options = read_form();
    if (options) {
        panels_->memory->sizing().set_options(*options);
        previewer_.set_options(*options);
    }
    if (options && !model_.empty()) {
        shows_runs_plan_ = false;
        planner_.start(Tasks::plan(*options));
        plan_other_mode(*options);
    }
    update_controls();
}

void Session::plan_other_mode(const RunOptions& options) {
    sizer_.abandon();
    if (const std::string mode = panels_->memory->sizing().mode(); mode != "train") {
        sizer_.start(Tasks::plan(options, mode));
    }
}

void Session::plan_unfused() {
    unfuser_.start(Tasks::plan_unfused(report_));
}

void Session::adopt(RunOptions options) {
    adopts_options_ = false;
    form_is_adopted_ = true;
    model_ = options.model;
    options.out.clear(); // That folder is taken.
    if (options.gemm == "packed" || options.gemm == "cublaslt") {
        options.gemm.clear(); // A run records its default, but one that is named keeps tuning from trying others.
    }
    panels_->training->form().set_options(options);
    panels_->memory->sizing().set_options(options);
    previewer_.set_options(options);
    plan_other_mode(options);
    Q_EMIT options_recorded(this->options());
}

void Session::show_plan(const PlanReport& report) {
    if (adopts_options_) {
        panels_->training->set_emulated(report.plan->is_emulated());
        adopt(report.options);
    }
    unfuser_.abandon();
    report_ = report;
    Q_EMIT described(tr("%1 with %2 parameters, %3 a batch, on %4")
                         .arg(qt(report.family), qt(format_count(report.parameters)),
                              Words::rows(report, report.options.batch), qt(report.plan->device.description)));
    if (panels_->memory->sizing().mode() == "train") {
        panels_->memory->set_report(report);
    }
    panels_->precision->set_report(report);
    panels_->focus->set_plan(report.plan);
    profiler_.follow(report);
}

void Session::choose_fastest_policy() {
    if (!report_.plan) {
        Q_EMIT warned(tr("Open a model first: its plan says which device the policy is for."), false);
        return;
    }
    const std::string name = fastest_preset(report_.plan->device, report_.options.seq.has_value()).name;
    panels_->policy->replace(load_policy(name), PolicyDocument::tr("choosing %1").arg(qt(name)));
}

void Session::end_planning(const Failure& outcome) {
    const QString message = qt(outcome.message);
    if (outcome.exit_status != 0) {
        panels_->precision->clear_report();
        Q_EMIT warned(message, true);
    }
    if (const std::shared_ptr<RunTail> tail = std::exchange(tail_, nullptr)) {
        adopts_options_ = false;
        panels_->training->set_status(outcome.exit_status == 0 ? message : QString());
        if (outcome.exit_status == 0) {
            follower_.start(Detached::follow(*tail));
            comparer_.read({run_});
        }
    }
    update_controls();
    Q_EMIT settled(outcome.exit_status, message);
}

void Session::show_writer(std::optional<int> writer) {
    is_written_elsewhere_ = writer.has_value();
    can_stop_writer_ = writer && Detached::can_stop(*writer);
    panels_->training->set_status(
        writer ? tr("Attached: process %1 is training this run, and goes on if the window closes.").arg(*writer)
               : tr("The run's process has ended."));
    if (!writer) {
        comparer_.read({run_});
    }
    if (!writer && is_diagnosed_) {
        Q_EMIT panel_wanted("numerics");
    }
    update_controls();
}

void Session::set_confirmed(bool is_confirmed) {
    is_confirmed_ = is_confirmed;
    update_controls();
}

void Session::update_controls() {
    const QueuedJob* job = queue_.running();
    const auto can_stop_its = [&](Activity activity) {
        return job != nullptr && job->activity == activity && can_stop();
    };
    const bool can_start = is_ready() && !is_busy();
    const bool has_own_run = !run_.empty() && !is_written_elsewhere_;
    panels_->training->set_state({.can_edit = !is_locked(),
                                  .can_start = can_start,
                                  .can_queue = is_ready() && !is_locked(),
                                  .can_resume = can_start && has_own_run,
                                  .can_pause = can_stop_its(Activity::Training) && report_.options.ranks == 1,
                                  .can_stop = can_stop(),
                                  .can_export = !is_busy() && !run_.empty()});
    using Precision = PrecisionPanel::State;
    const Precision locked = can_stop_its(Activity::Searching) ? Precision::Searching : Precision::Locked;
    const Precision free = can_start ? Precision::Ready : Precision::Editable;
    panels_->precision->set_state(is_locked() ? locked : free);
    panels_->parity->set_enabled(can_start, can_stop_its(Activity::Comparing));
    panels_->roofline->set_state({.is_free = !is_busy(),
                                  .can_stop = can_stop_its(Activity::Measuring),
                                  .has_model = is_ready(),
                                  .has_run = !run_.empty()});
    profiler_.set_run(run_);
    panels_->numerics->set_busy(is_locked());
    panels_->memory->sizing().setEnabled(!is_locked());
    panels_->data->setEnabled(!is_locked());
    panels_->compare->set_abilities(is_ready() && !is_locked(), !is_busy());
    // A job in progress has the memory, and its run has no model yet. A network writes no text.
    const bool can_write = !is_busy() && (!report_.plan || report_.options.seq);
    const std::string model = can_write ? model_ : "";
    const std::string saved = !can_write || !has_own_run ? "" : run_;
    panels_->prompt->set_sources(model, saved);
    replier_.set_sources(model, saved);
    Q_EMIT state_changed();
}

} // namespace vernier::workbench
