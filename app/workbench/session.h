#pragma once

#include "app/workbench/chatter.h"
#include "app/workbench/job_queue.h"
#include "app/workbench/librarian.h"
#include "app/workbench/previewer.h"
#include "app/workbench/profiler.h"

#include <QTemporaryDir>

namespace vernier::workbench {

/// Answers a document's requests with the engine's jobs, and puts their results into it. It knows no page, and no job
/// runs on this thread.
class Session : public QObject {
    Q_OBJECT

public:
    explicit Session(views::Document& document);

    /// Finds out whether a model or a run can be opened, and leaves what is open as it is. If it can, it calls `go_on`.
    void check_opens(const std::string& name, std::function<void()> go_on);
    /// The options stay, unless they came with a run. So does a run that is training.
    void open_model(const std::string& name);
    /// With its options. It is followed if another process is writing it, or starts to.
    void open_run(const std::string& folder, bool resumes);
    void open_calibration(const std::string& file) { profiler_.open(file); }
    void open_options(const RunOptions& options);
    void start_demo(const QString& name);
    /// The options now stay when another model is opened, even if they came with a run.
    void keep_options() { form_is_adopted_ = false; }

    /// The document's, for the open model. Throws an Error if they are malformed.
    [[nodiscard]] RunOptions options() const;
    /// The same, with a folder for the run if they name none. If they are malformed, it says so and gives none.
    [[nodiscard]] std::optional<RunOptions> options_of_next_run(const char* folder_prefix = "");
    /// After the jobs that are waiting. `form` is as in QueuedJob.
    void queue_run(const RunOptions& options, std::optional<RunOptions> form = {});

    [[nodiscard]] JobQueue& queue() { return queue_; }
    [[nodiscard]] Librarian& librarian() { return librarian_; }
    [[nodiscard]] bool is_busy() const { return queue_.running() != nullptr; }
    /// Whether the open model is a demo's, whose files go with the window.
    [[nodiscard]] bool has_demo() const { return document_->model->starts_with(demo_runs_.path().toStdString()); }
    /// Whether some part of the document is still to be filled.
    [[nodiscard]] bool is_reading() const;

Q_SIGNALS:
    void warned(const QString& message, bool is_error);
    void notices_outdated();
    /// These options of the document are now on disk, as a run's.
    void options_recorded(const vernier::RunOptions& options);
    /// A job has ended, and the document has its result. The status is the one that `vernier` would exit with.
    void settled(int exit_status, const QString& message);

private:
    using FillIn = views::Requests::FillIn;

    // session.cpp
    void connect_document();
    void connect_run_news(JobRunner& runner);
    void connect_planners();
    void connect_follower();
    void close_model();
    void replan();
    void plan_now();
    void plan_other_mode(const RunOptions& options);
    void show_plan(const PlanReport& report);
    void show_sizing(const PlanReport& report);
    void adopt(RunOptions options);
    void choose_fastest_policy();
    void end_planning(const Failure& outcome);
    void show_writer(std::optional<int> writer);
    void complain(const std::string& message);
    /// If they are malformed, it says so and gives none.
    [[nodiscard]] std::optional<RunOptions> read_form(const FillIn& fill_in = {});
    [[nodiscard]] bool form_equals(const std::optional<RunOptions>& options) const;
    void update_abilities();

    // session_jobs.cpp
    void connect_requests();
    void connect_queue();
    /// It is for the open model, unless it names another.
    void add_job(QueuedJob job, bool is_for_device = false);
    void start_run();
    void start_detached();
    void resume_run();
    void stop();
    void start_search(const FillIn& fill_in);
    void start_parity(const FillIn& fill_in);
    [[nodiscard]] ExportRequest with_policy(ExportRequest request) const;
    void attach(const QueuedJob& job);
    void show_run_of(const QueuedJob& job);
    void begin_job(const QueuedJob& job);
    void end_job(const QueuedJob& job, const Failure& outcome);
    void tell_failure(const QueuedJob& job, const Failure& outcome);
    /// On the page that the job belongs to.
    void show_status(Activity activity, const QString& text);
    /// Whether an edit would disturb the job that is running, or be overwritten by it.
    [[nodiscard]] bool is_locked() const;
    /// Whether the job that is running was asked for another model than the one that is open now.
    [[nodiscard]] bool is_job_left_behind() const;
    [[nodiscard]] bool can_stop() const;

    views::Document* document_;
    std::shared_ptr<RunTail> tail_; ///< Of the run that is being opened. The planner has it until that is done.
    /// The document's options when the run began with them, or gave them to it.
    std::optional<RunOptions> form_of_run_;
    /// With that, what to show again if the run that is starting is refused.
    std::optional<std::pair<views::ShownRun, std::optional<RunOptions>>> before_run_;
    bool resumes_once_open_ = false;
    bool is_written_elsewhere_ = false;
    bool can_stop_writer_ = false; ///< Only once: a second interruption would end it before it has saved.
    bool shows_runs_plan_ = false; ///< If not, the run's peak says nothing of the plan that is shown.
    bool adopts_options_ = false;  ///< The next plan's options go into the form, because a run or the demo chose them.
    bool form_is_adopted_ = false; ///< The form's options came with a run or the demo, and go with it.
    bool has_new_plan_ = false;    ///< Since the planner last started.
    bool replan_is_due_ = false;
    QTemporaryDir demo_runs_;
    int demos_started_ = 0;
    std::function<void()> after_check_;
    Stopwatch since_started_; ///< Since Start or Queue last added a run.
    // Declared last, so that their threads end first.
    Previewer previewer_;
    Chatter chatter_;
    Librarian librarian_;
    Profiler profiler_;
    JobRunner opener_;
    JobRunner planner_;
    JobRunner sizer_;   ///< Plans for the memory panel, when that shows another mode than training.
    JobRunner adviser_; ///< Plans the ways to fit.
    JobRunner unfuser_; ///< Plans for the graph panel, when that shows the ops before fusion.
    JobRunner foreseer_;
    JobRunner follower_;
    JobQueue queue_;
};

} // namespace vernier::workbench
