#pragma once

#include "engine/cost/link.h"
#include "engine/options/export_request.h"
#include "engine/results/data_preview.h"
#include "engine/results/outlook.h"
#include "engine/results/parity.h"
#include "engine/results/precision_search.h"
#include "engine/results/run_summary.h"
#include "engine/results/scores.h"
#include "views/document/focus.h"
#include "views/document/options_document.h"
#include "views/document/problem.h"
#include "views/document/readings.h"

#include <QDateTime>

namespace vernier::views {

class Notifier : public QObject {
    Q_OBJECT

Q_SIGNALS:
    void changed();
};

/// A plain value that pages subscribe to.
template <class T>
class Watched {
public:
    const T& operator*() const { return value_; }
    const T* operator->() const { return &value_; }

    void set(T value) {
        edit([&](T& own) { own = std::move(value); });
    }

    template <class Change>
    void edit(const Change& change) {
        change(value_);
        Q_EMIT notifier_.changed();
    }

    /// Calls `show` now, and after each change for as long as the page lives.
    template <class Page, class Show>
    void watch(Page* page, const Show& show) const {
        QObject::connect(&notifier_, &Notifier::changed, page, show);
        if constexpr (std::is_member_function_pointer_v<Show>) {
            (page->*show)();
        } else {
            show();
        }
    }

private:
    T value_{};
    Notifier notifier_;
};

/// What a job does, which says where its news goes and what may happen beside it.
enum class Activity : std::uint8_t { Training, Searching, Comparing, Measuring, Scoring, Exporting, Fetching, Other };

/// Which job some findings come from.
enum class FindingsKind : std::uint8_t { Tuning, Layout, Sweep, Scaling };

/// A model that could be opened.
struct ModelEntry {
    enum class Fit : std::uint8_t { Unknown, Lora, Narrowed, TooLarge };

    std::string name;
    std::string family;
    Index parameters = 0;
    Index bytes = 0; ///< Of its weights, if they are on this machine.
    Fit fit = Fit::Unknown;
};

struct ListedRun {
    RunSummary summary;
    QDateTime date;
    bool is_live = false; ///< Some process is writing it.
};

/// The plan that the memory panel shows, which may be for another mode than training.
struct Sizing {
    PlanReport report;
    std::optional<Index> measured_bytes; ///< Of the process that ran that very plan.
};

struct DataView {
    DataPreview preview;
    QString status; ///< In place of the summary.

    /// If the file's columns have to be chosen, the first as the question and the last as the answer.
    [[nodiscard]] OptionsDocument::Texts proposed_turns() const;
};

/// The run that the window shows.
struct ShownRun {
    std::string folder;
    RunOptions options;
    bool is_emulated = false;
    bool has_result = false;    ///< It has saved a model, and nothing is writing it.
    bool is_of_options = false; ///< No option has been edited since it began.
};

struct RunProgress {
    std::optional<Schedule> schedule;
    std::optional<Index> planned_steps;
    TrainResult result;
    std::optional<StepEvent> step;
    std::optional<EvalEvent> validation;
    std::optional<NonFiniteEvent> diagnosis;

    void add(const RunEvent& event);
    [[nodiscard]] bool is_short() const { return result.steps < planned_steps; }
    /// Predicted from the pace so far.
    [[nodiscard]] std::optional<double> seconds_left() const;
};

/// The two models of a chat.
enum Speaker : std::uint8_t { Base, Tuned };

struct ChatLog {
    struct Turn {
        QString message;
        std::array<QString, 2> replies; ///< By speaker, as are the notes.
        std::array<QString, 2> notes;
        bool has_base = true;
    };

    std::vector<Turn> turns;
    bool is_answering = false;
    QString status;
};

struct ChatRequest {
    enum class Form : std::uint8_t { AsTuned, Conversation, Text, Ids };

    Form form = Form::AsTuned;
    bool with_base = true;
    std::map<std::string, std::string> flags; ///< How to sample.

    bool operator==(const ChatRequest&) const = default;
};

/// An export that has been written and loaded again. All measured.
struct Exported {
    ExportRequest request;
    Index bytes = 0;
    std::optional<double> drift;
    std::optional<double> kept;
};

struct Measurements {
    std::optional<Calibration> calibration;
    std::optional<Profile> profile;
    std::optional<Profile> before;

    /// A profile that was set against another one becomes the next one's "before".
    void set_calibration(std::optional<Calibration> next);
    void add(const Profile& next);
};

struct Status {
    QString text;
    bool is_error = false;
};

struct JobNews {
    QString text;
    std::optional<double> share;
};

/// What can be asked for now.
struct Abilities {
    std::optional<Activity> running;
    bool is_planning = false;
    bool is_following = false; ///< Another process is training the run.
    bool edit = true;
    bool start = false;
    bool queue = false;
    bool resume = false;
    bool pause = false;
    bool stop = false;
    bool use_run = false;
    bool chat = false;

    [[nodiscard]] bool stops(Activity activity) const { return stop && running == activity; }
    [[nodiscard]] bool is_training() const { return running == Activity::Training || is_following; }
};

/// All that a page can ask for. It does not know who answers.
class Requests : public QObject {
    Q_OBJECT

public:
    /// Adds a page's own options to the window's. It throws an Error if they are malformed.
    using FillIn = std::function<void(RunOptions&)>;

Q_SIGNALS:
    void page(const QString& name);
    void complaint(const QString& message);
    /// A model, a run, a project or a calibration.
    void open(const QString& name);
    void open_and_resume(const QString& run);
    /// With the method that its card speaks of, unless the user has edited an option.
    void open_card(const QString& model);
    void demo(const QString& name);
    void list_library();
    void download();
    void choose_data();
    /// `again` if the file may have been mended.
    void read_data(bool again);

    /// After the jobs that are waiting, if there are any.
    void start();
    void start_detached();
    void resume();
    void pause(bool paused);
    void stop();
    void estimate();
    void race();
    void sweep();
    void compare(const std::vector<std::string>& runs);

    /// With no columns of choices, on the rows that the run held out.
    void score(const std::string& choices);
    void say(const QString& message, const vernier::views::ChatRequest& request);
    void hush();
    void new_chat();
    void foresee_export(const vernier::ExportRequest& request);
    /// With what the Export page has in its fields.
    void export_as_shown();
    void export_run(const vernier::ExportRequest& request);

    void search(const vernier::views::Requests::FillIn& fill_in);
    void check_parity(const vernier::views::Requests::FillIn& fill_in);
    void plan_unfused();
    void calibrate(bool quick);
    void profile();
    void tune_kernels(int seconds);
    void advise(bool measures);
    void time_products(bool of_model);
    void predict_scaling(const vernier::Link& link);
    /// Of the run, or else of what the roofline panel shows, which is `screen`.
    void export_report(const QString& path, const std::optional<vernier::report::Document>& screen);
};

/// All that the window shows. Pages subscribe to its parts, edit the options, the policy and the selection, and leave
/// the rest to the jobs that they request.
class Document : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// Forgets all that was of the model, or of the run.
    void clear_model();
    void clear_run();
    void add_events(const std::vector<RunEvent>& events);
    void set_status(Activity activity, const QString& text, bool is_error = false);
    [[nodiscard]] bool has_no_way_to_fit() const {
        const std::optional<std::vector<WayToFit>>& found = *ways;
        return found && found->empty();
    }
    [[nodiscard]] Status status_of(Activity activity) const;
    /// Another can have been opened while the run was training.
    [[nodiscard]] bool is_run_of_open_model() const;

    Requests requests;
    PolicyDocument policy{this};
    OptionsDocument options{policy};
    Focus focus{this};

    Watched<QString> page;
    Watched<Abilities> can;
    Watched<JobNews> job;
    Watched<std::map<Activity, Status>> statuses;
    Watched<std::vector<ModelEntry>> models;
    Watched<std::vector<ListedRun>> runs; ///< The latest first.
    Watched<std::vector<RunSummary>> compared;

    Watched<std::string> model;
    Watched<Outlook> outlook;
    PlanPtr earlier_plan; ///< The one before the outlook's, to show what an edit has changed.
    Watched<std::optional<Problem>> problem;
    Watched<PlanPtr> unfused;
    Watched<std::string> sizing_mode; ///< As `plan --mode` takes it. Empty for training.
    Watched<Sizing> sizing;
    Watched<std::optional<std::vector<WayToFit>>> ways; ///< None until they have been looked for.
    Watched<DataView> data;
    bool is_data_in_sight = false; ///< It is read only then.
    Watched<std::optional<report::Section>> rates;
    Watched<SearchResult> search;
    Watched<ParityResult> parity;
    Watched<Measurements> measurements;
    Watched<std::map<FindingsKind, report::Section>> findings;
    Watched<Readings> readings;

    Watched<ShownRun> run;
    Watched<RunProgress> progress;
    Watched<std::vector<Checkpoint>> checkpoints;
    Watched<std::vector<NumericsRecord>> numerics;
    Watched<std::optional<Scoring>> scoring;
    Watched<ChatLog> chat;
    Watched<std::optional<ExportOutlook>> export_outlook;
    Watched<std::optional<Exported>> exported;

Q_SIGNALS:
    /// A run's log can have millions of events, so only the curves keep them.
    void logged(const std::vector<vernier::RunEvent>& events);
    void log_cleared();
    /// After `findings` has got them.
    void found(vernier::views::FindingsKind kind);
};

} // namespace vernier::views
