#pragma once

#include "app/workbench/comparer.h"
#include "app/workbench/job_queue.h"
#include "app/workbench/panels.h"
#include "app/workbench/previewer.h"
#include "app/workbench/profiler.h"
#include "app/workbench/prompter.h"
#include "app/workbench/replier.h"
#include "engine/models/open_model.h"

#include <QTemporaryDir>

namespace vernier::workbench {

/// What is open, and the engine's jobs on it, wired to the panels. No job runs on this thread.
class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(Panels& panels);

    /// Finds out whether a model or a run can be opened, and leaves what is open as it is. Then it calls `go_on` with
    /// the answer.
    void check_opens(const std::string& name, std::function<void(bool)> go_on);
    /// The form keeps its options, unless they came with a run.
    void open_model(const std::string& name);
    /// With its options. It is followed if another process is writing it, or starts to.
    void open_run(const std::string& folder);
    void open_calibration(const std::string& file) { profiler_.open(file); }
    void open_options(const RunOptions& options);
    void start_demo(const QString& name);
    /// The form's options now stay when another model is opened, even if they came with a run.
    void keep_options() { form_is_adopted_ = false; }

    /// The form's, for the open model. Throws an Error if they are malformed.
    [[nodiscard]] RunOptions options() const;
    /// The same, with a folder for the run if they name none. If they are malformed, it says so and gives none.
    [[nodiscard]] std::optional<RunOptions> options_of_next_run(const char* folder_prefix = "");
    /// While false, nothing starts: the bar names another model than the one that is open.
    void set_confirmed(bool is_confirmed);

    /// After the jobs that are waiting. `form` is as in QueuedJob.
    void queue_run(const RunOptions& options, std::optional<RunOptions> form = {});
    void start_run();
    void start_detached();
    void stop();

    [[nodiscard]] JobQueue& queue() { return queue_; }
    [[nodiscard]] bool is_ready() const { return !model_.empty() && is_confirmed_; }
    [[nodiscard]] bool is_busy() const { return queue_.running() != nullptr; }
    [[nodiscard]] bool is_planning() const { return planner_.is_busy() || opener_.is_busy(); }
    /// That a run would choose, for the plan that is shown.
    [[nodiscard]] double usual_rate() const { return report_.usual_lr; }
    /// Whether the open model is a demo's, whose files go with the window.
    [[nodiscard]] bool has_demo() const { return model_.starts_with(demo_runs_.path().toStdString()); }
    /// Whether an edit would disturb the job that is running, or be overwritten by it.
    [[nodiscard]] bool is_locked() const;
    [[nodiscard]] bool can_stop() const;
    /// Whether some panel is still to be filled.
    [[nodiscard]] bool is_reading() const;

Q_SIGNALS:
    void warned(const QString& message, bool is_error);
    void notices_outdated();
    void described(const QString& summary);
    void panel_wanted(const QString& name);
    void state_changed();
    /// These options of the form are now on disk, as a run's.
    void options_recorded(const vernier::RunOptions& options);
    /// A job has ended, and the panels show its result. The status is the one that `vernier` would exit with.
    void settled(int exit_status, const QString& message);

private:
    void connect_panels();
    void connect_run_news(JobRunner& runner);
    void connect_planners();
    void connect_queue();
    void connect_scores_and_rates();
    void connect_follower();

    void close_model();
    void clear_run();
    void replan();
    void plan_other_mode(const RunOptions& options);
    void plan_unfused();
    void show_plan(const PlanReport& report);
    void adopt(RunOptions options);
    void choose_fastest_policy();
    /// `fill_in` adds a panel's own options. If any are malformed, it says so and gives none.
    [[nodiscard]] std::optional<RunOptions> read_form(const std::function<void(RunOptions&)>& fill_in = {});

    void resume_run();
    void attach(const QueuedJob& job);
    void show_run_of(const QueuedJob& job);
    [[nodiscard]] bool form_equals(const std::optional<RunOptions>& options) const;
    void start_search();
    void start_parity();
    void begin_job(const QueuedJob& job);
    void end_job(const QueuedJob& job, const Failure& outcome);
    void end_planning(const Failure& outcome);
    void show_writer(std::optional<int> writer);
    /// In the panel that the job belongs to.
    void show_status(Activity activity, const QString& text);
    void update_controls();

    Panels* panels_;
    std::string model_;
    std::string run_;               ///< The folder of the run that the panels show, if there is one.
    std::shared_ptr<RunTail> tail_; ///< Of the run that is being opened. The planner has it until that is done.
    PlanReport report_;
    bool is_confirmed_ = true;
    bool is_written_elsewhere_ = false;
    bool can_stop_writer_ = false; ///< Only once: a second interruption would end it before it has saved.
    bool run_is_of_form_ = false;  ///< The run began with the form's options, or gave them to it.
    bool shows_runs_plan_ = false; ///< If not, the run's peak says nothing of the plan that is shown.
    bool adopts_options_ = false;  ///< The next plan's options go into the form, because a run or the demo chose them.
    bool form_is_adopted_ = false; ///< The form's options came with a run or the demo, and go with it.
    bool is_diagnosed_ = false;    ///< The run that is ending has explained itself in the Numerics panel.
    bool replan_is_due_ = false;
    QTemporaryDir demo_runs_;
    int demos_started_ = 0;
    std::function<void(bool)> after_check_;
    Stopwatch since_started_; ///< Since Start or Queue last added a run.
    // Declared last, so that their threads end first.
    Previewer previewer_;
    Prompter prompter_;
    Replier replier_;
    Comparer comparer_;
    JobRunner opener_;
    JobRunner planner_;
    JobRunner sizer_;   ///< Plans for the memory panel, when that shows another mode than training.
    JobRunner unfuser_; ///< Plans for the graph panel, when that shows the ops before fusion.
    JobRunner follower_;
    JobQueue queue_;
    Profiler profiler_;
};

} // namespace vernier::workbench
