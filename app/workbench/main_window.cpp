#include "app/workbench/main_window.h"

#include "app/workbench/tasks.h"
#include "engine/core/units.h"
#include "engine/io/calibration_file.h"
#include "engine/jobs/run_folder.h"
#include "views/data_panel.h"
#include "views/graph_panel.h"
#include "views/memory_panel.h"
#include "views/numerics_panel.h"
#include "views/parity_panel.h"
#include "views/precision_panel.h"
#include "views/prompt_panel.h"
#include "views/roofline_panel.h"
#include "views/saved_view.h"
#include "views/sizing_bar.h"
#include "views/style.h"
#include "views/training_panel.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QStatusBar>
#include <QTabWidget>
#include <QToolBar>

namespace vernier::workbench {

using views::qt;

namespace {

/// For a run whose folder the user has not named.
std::string vacant_run_folder() {
    for (int number = 1;; ++number) {
        if (std::string folder = fmt::format("runs/{}", number); !path_exists(folder)) {
            return fs::absolute(folder);
        }
    }
}

} // namespace

MainWindow::MainWindow()
    : location_(new QLineEdit),
      toolbar_(addToolBar(tr("Open"))),
      notice_(views::plain_label()),
      summary_(views::plain_label()),
      progress_(new QProgressBar),
      tabs_(new QTabWidget),
      policy_(new views::PolicyDocument(this)),
      graph_(new views::GraphPanel),
      memory_(new views::MemoryPanel),
      precision_(new views::PrecisionPanel(*policy_)),
      data_(new views::DataPanel),
      training_(new views::TrainingPanel(*policy_)),
      numerics_(new views::NumericsPanel(*policy_)),
      parity_(new views::ParityPanel),
      prompt_(new views::PromptPanel),
      roofline_(new views::RooflinePanel),
      previewer_(*data_),
      prompter_(*prompt_, training_->form()),
      replier_(training_->replies(), training_->form()),
      profiler_(*roofline_, trainer_, [this] { return read_form(); }) {
    setWindowTitle(tr("Vernier"));
    resize(1280, 720);
    build_toolbar();
    build_panels();
    summary_->setWordWrap(false);
    progress_->setMaximumWidth(200);
    statusBar()->addWidget(summary_, 1);
    statusBar()->addPermanentWidget(progress_);

    connect_runner(planner_);
    connect_runner(trainer_);
    connect_memory_panel();
    connect_training_panel();
    connect_roofline_panel();
    connect(&planner_, &JobRunner::failed, precision_, &views::PrecisionPanel::clear_report);
    connect(data_, &views::DataPanel::columns_changed, this,
            [this](const QString& columns) { training_->form().edit("columns", columns); });
    connect(policy_, &views::PolicyDocument::edited, this, &MainWindow::replan);
    connect(precision_, &views::PrecisionPanel::search_requested, this, &MainWindow::start_search);
    connect(precision_, &views::PrecisionPanel::stop_requested, this, &MainWindow::request_stop);
    connect(parity_, &views::ParityPanel::start_requested, this, &MainWindow::start_parity);
    connect(parity_, &views::ParityPanel::stop_requested, this, &MainWindow::request_stop);
    connect(precision_, &views::PrecisionPanel::failed, this, [this](const QString& message) {
        notice_->hide();
        show_notice(message, true);
    });
    update_controls();
}

void MainWindow::build_toolbar() {
    location_->setObjectName("location");
    location_->setAccessibleName(tr("Model or run"));
    location_->setPlaceholderText(
        tr("A hub name like openai-community/gpt2, a model's folder or config.json, a run's folder, or a calibration"));
    const auto open_typed = [this] { open(location_->text().trimmed()); };
    connect(location_, &QLineEdit::returnPressed, this, open_typed);

    connect(location_, &QLineEdit::textEdited, this, &MainWindow::update_controls);

    toolbar_->setMovable(false);
    toolbar_->toggleViewAction()->setVisible(false);
    toolbar_->addWidget(location_);
    toolbar_->addAction(tr("Open"), this, open_typed);
    toolbar_->addAction(tr("Browse…"), QKeySequence::Open, this, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, tr("Open a model or a run"));
            !folder.isEmpty()) {
            open(folder);
        }
    });
    toolbar_->addSeparator();
    toolbar_->addAction(tr("Start the demo"), this, &MainWindow::start_demo)->setObjectName("demo");
}

void MainWindow::build_panels() {
    const auto add = [this](QWidget* panel, const char* name, const QString& title) {
        panel->setObjectName(name);
        tabs_->addTab(panel, title);
    };
    add(graph_, "graph", tr("&Graph"));
    add(memory_, "memory", tr("&Memory"));
    add(precision_, "precision", tr("&Precision"));
    add(data_, "data", tr("&Data"));
    add(training_, "training", tr("T&raining"));
    add(numerics_, "numerics", tr("&Numerics"));
    add(prompt_, "generate", tr("G&enerate"));
    add(parity_, "parity", tr("Parit&y"));
    add(roofline_, "roofline", tr("Roo&fline"));
    notice_->setObjectName("notice");
    notice_->hide();

    auto* central = new QWidget;
    auto* layout = new QVBoxLayout(central);
    layout->setContentsMargins(4, 4, 4, 0);
    layout->addWidget(notice_);
    layout->addWidget(tabs_, 1);
    setCentralWidget(central);
}

void MainWindow::connect_memory_panel() {
    views::SizingBar& sizing = memory_->sizing();
    connect(&sizing, &views::SizingBar::option_edited, &training_->form(), &views::OptionsForm::edit);
    connect(&sizing, &views::SizingBar::mode_changed, this, &MainWindow::replan);
    connect(&sizer_, &JobRunner::planned, memory_, &views::MemoryPanel::set_report);
    connect(&sizer_, &JobRunner::failed, this,
            [this](const Failure& failure) { show_notice(qt(failure.message), true); });
}

void MainWindow::connect_training_panel() {
    using views::TrainingPanel;
    connect(&training_->form(), &views::OptionsForm::edited, this, &MainWindow::replan);
    connect(training_, &TrainingPanel::start_requested, this, &MainWindow::start_training);
    connect(training_, &TrainingPanel::resume_requested, this, &MainWindow::resume_training);
    connect(training_, &TrainingPanel::stop_requested, this, &MainWindow::request_stop);
    connect(training_, &TrainingPanel::pause_requested, &trainer_, &JobRunner::set_paused);
    connect(training_, &TrainingPanel::estimate_requested, this, [this] {
        if (const std::optional<JobOptions> options = read_form()) {
            run(Tasks::estimate(*options), Activity::Other);
        }
    });
    connect(&training_->saved(), &views::SavedView::export_requested, this, [this] {
        notice_->hide();
        run(Tasks::export_run(run_, training_->saved().request()), Activity::Other);
    });
    connect(&trainer_, &JobRunner::began, this, &MainWindow::clear_run);
    connect(&trainer_, &JobRunner::held, this, [this] { show_status(tr("Paused. The run keeps its memory.")); });
}

void MainWindow::connect_roofline_panel() {
    connect(roofline_, &views::RooflinePanel::stop_requested, this, &MainWindow::request_stop);
    connect(&profiler_, &Profiler::failed, this, [this](const QString& message) { show_notice(message, true); });
    connect(&profiler_, &Profiler::tuned, this, [this] {
        training_->form().edit("tuning", "auto");
        is_newly_tuned_ = true;
    });
    connect(&profiler_, &Profiler::work_requested, this, [this](const JobRunner::Work& work) {
        notice_->hide();
        run(work, Activity::Measuring);
    });
}

void MainWindow::connect_runner(JobRunner& runner) {
    connect(&runner, &JobRunner::planned, this, &MainWindow::show_plan);
    connect(&runner, &JobRunner::logged, training_, &views::TrainingPanel::add_event);
    connect(&runner, &JobRunner::logged, numerics_, &views::NumericsPanel::add_event);
    connect(&runner, &JobRunner::checkpointed, &training_->saved(), &views::SavedView::set_checkpoints);
    connect(&runner, &JobRunner::logged, this, [this](const RunEvent& event) {
        diagnosed_ = trainer_.is_busy() && std::holds_alternative<NonFiniteEvent>(event);
    });
    connect(&runner, &JobRunner::measured, this, [this](Index peak_bytes) {
        if (memory_->sizing().mode() == "train") {
            memory_->set_measured(peak_bytes);
        }
    });
    connect(&runner, &JobRunner::probed, numerics_, &views::NumericsPanel::add_record);
    connect(&runner, &JobRunner::searched, precision_, &views::PrecisionPanel::show_search);
    connect(&runner, &JobRunner::compared, parity_, &views::ParityPanel::show_result);
    connect(&runner, &JobRunner::warned, this, [this](const QString& message) { show_notice(message, false); });
    connect(&runner, &JobRunner::progressed, this, [this](const QString& text, double share) {
        show_status(text);
        progress_->setRange(0, 100);
        progress_->setValue(static_cast<int>(100 * share));
    });
    connect(&runner, &JobRunner::finished, this, [this](const QString& summary) {
        if (!summary.isEmpty()) {
            show_status(summary);
        }
        job_ended(0, summary);
    });
    connect(&runner, &JobRunner::failed, this, [this](const Failure& failure) {
        show_status(failure.stopped ? tr("Stopped.") : QString());
        if (!failure.stopped) {
            closing_ = false; // The user must see that the run was not saved.
            const QStringList lines = qt(failure.message).split('\n');
            show_notice(diagnosed_ ? lines.front() + ' ' + lines.back() : qt(failure.message), true);
        }
        if (std::exchange(diagnosed_, false)) {
            show_panel("numerics");
        }
        job_ended(failure.exit_status, qt(failure.message));
    });
}

QStringList MainWindow::panel_names() const {
    QStringList names;
    for (int i = 0; i < tabs_->count(); ++i) {
        names.append(tabs_->widget(i)->objectName());
    }
    return names;
}

void MainWindow::show_panel(const QString& name) {
    tabs_->setCurrentIndex(static_cast<int>(panel_names().indexOf(name)));
}

void MainWindow::open(const QString& name) {
    const std::string path = views::typed_path(name);
    if (is_calibration(path)) {
        location_->setText(opened_);
        show_panel("roofline");
        profiler_.open(path);
        return;
    }
    clear_panels(name);
    adopt_options_ = !path.empty() && is_run(path);
    if (adopt_options_) {
        run_ = path;
        planner_.start(Tasks::open_run(path));
        show_panel("training");
        update_controls();
        return;
    }
    model_ = path;
    replan();
}

void MainWindow::start_demo() {
    clear_panels({});
    adopt_options_ = true;
    run_ = demo_runs_.filePath(QString::number(++demos_started_)).toStdString();
    show_panel("training");
    run(Tasks::demo(run_), Activity::Training);
}

void MainWindow::clear_panels(const QString& name) {
    opened_ = name.trimmed();
    location_->setText(opened_);
    planner_.abandon();
    sizer_.abandon();
    if (std::exchange(form_is_adopted_, false)) {
        training_->form().set_options({}); // Those options were for another model.
    }
    model_.clear();
    run_.clear();
    notice_->hide();
    summary_->clear();
    graph_->set_plan(nullptr);
    memory_->set_report({});
    precision_->clear();
    parity_->clear();
    roofline_->clear_profiles();
    previewer_.set_options({});
    clear_run();
}

void MainWindow::clear_run() {
    training_->clear_run();
    numerics_->clear_run();
}

std::optional<JobOptions> MainWindow::read_form(bool with_search) {
    notice_->hide();
    try {
        JobOptions options = training_->form().options();
        options.model = model_;
        if (with_search) {
            precision_->fill_in(options);
        }
        return options;
    } catch (const Error& error) {
        show_notice(qt(error.what()), true);
        return std::nullopt;
    }
}

void MainWindow::replan() {
    if (trainer_.is_busy()) {
        return; // Disabling the form takes the focus from a field, which counts as an edit.
    }
    const std::optional<JobOptions> options = read_form();
    if (options) {
        memory_->sizing().set_options(*options);
        previewer_.set_options(*options);
    }
    if (options && !model_.empty()) {
        planner_.start(Tasks::plan(*options));
        plan_other_mode(*options);
    }
    update_controls();
}

void MainWindow::plan_other_mode(const JobOptions& options) {
    sizer_.abandon();
    if (const std::string mode = memory_->sizing().mode(); mode != "train") {
        sizer_.start(Tasks::plan(options, mode));
    }
}

void MainWindow::start_training() {
    std::optional<JobOptions> options = read_form();
    if (!options) {
        return;
    }
    if (options->out.empty()) {
        options->out = vacant_run_folder();
    }
    clear_run();
    run_ = options->out;
    run(Tasks::train(*options), Activity::Training);
}

void MainWindow::resume_training() {
    if (std::optional<JobOptions> options = read_form()) {
        options->out = run_;
        run(Tasks::train(*options, true), Activity::Training);
    }
}

void MainWindow::start_search() {
    const std::optional<JobOptions> options = read_form(true);
    if (options && options->data.empty()) {
        show_notice(tr("The search measures on your data. Choose a file for Data in the Training panel."), true);
    } else if (options) {
        run(Tasks::search(*options), Activity::Searching);
    }
}

void MainWindow::start_parity() {
    std::optional<JobOptions> options = read_form();
    if (!options) {
        return;
    }
    try {
        parity_->fill_in(*options);
    } catch (const Error& error) {
        show_notice(qt(error.what()), true);
        return;
    }
    if (options->data.empty() && options->reference.empty()) {
        show_notice(tr("The check measures on your data. Choose a file for Data in the Training panel."), true);
        return;
    }
    parity_->clear();
    run(Tasks::parity(*options), Activity::Comparing);
}

void MainWindow::run(JobRunner::Work work, Activity activity) {
    activity_ = activity;
    planner_.abandon();
    trainer_.start(std::move(work));
    show_status(tr("Starting…"));
    update_controls();
}

void MainWindow::request_stop() {
    stopping_ = true;
    trainer_.request_stop();
    update_controls();
}

void MainWindow::show_status(const QString& text) {
    if (activity_ == Activity::Searching) {
        precision_->set_status(text);
    } else if (activity_ == Activity::Comparing) {
        parity_->set_status(text);
    } else if (activity_ == Activity::Measuring) {
        roofline_->set_status(text);
    } else {
        training_->set_status(text);
    }
}

void MainWindow::show_plan(const PlanReport& report) {
    if (adopt_options_) {
        adopt_options_ = false;
        form_is_adopted_ = true;
        model_ = report.options.model;
        JobOptions options = report.options;
        options.out.clear(); // That folder is taken.
        training_->form().set_options(options);
        memory_->sizing().set_options(options);
        previewer_.set_options(options);
        plan_other_mode(options);
    }
    summary_->setText(tr("%1 with %2 parameters, %3 × %4 tokens a pass, on %5")
                          .arg(qt(report.family), qt(format_count(report.parameters)),
                               QString::number(report.pass_rows), QString::number(report.options.seq.value_or(0)),
                               qt(report.plan->device.description)));
    graph_->set_plan(report.plan);
    if (memory_->sizing().mode() == "train") {
        memory_->set_report(report);
    }
    precision_->set_report(report);
    profiler_.follow(report);
}

void MainWindow::show_notice(const QString& message, bool is_error) {
    notice_->setText(notice_->isHidden() ? message : notice_->text() + '\n' + message);
    notice_->setStyleSheet(QStringLiteral("border: 2px solid %1; border-radius: 3px; padding: 6px")
                               .arg((is_error ? views::colors::vermilion : views::colors::orange).name()));
    notice_->show();
}

void MainWindow::job_ended(int exit_status, const QString& message) {
    stopping_ = false;
    adopt_options_ = false;
    const bool searched = std::exchange(activity_, Activity::None) == Activity::Searching && exit_status == 0;
    if (std::exchange(is_newly_tuned_, false) || searched) {
        replan(); // For the winner, which was applied while the search was still running.
    }
    update_controls();
    Q_EMIT settled(exit_status, message);
    if (closing_) {
        close();
    }
}

void MainWindow::update_controls() {
    using State = views::TrainingPanel::State;
    const State working = activity_ == Activity::Training ? State::Running : State::Busy;
    const State busy = stopping_ ? State::Stopping : working;
    // A name that is typed but not opened must not look like the model that Start would train.
    const State idle = model_.empty() || location_->text().trimmed() != opened_ ? State::NoModel : State::Ready;
    training_->set_state(trainer_.is_busy() ? busy : idle, !run_.empty());
    using Precision = views::PrecisionPanel::State;
    const Precision occupied = activity_ == Activity::Searching && !stopping_ ? Precision::Searching : Precision::Busy;
    const Precision free = idle == State::Ready ? Precision::Ready : Precision::NoModel;
    precision_->set_state(trainer_.is_busy() ? occupied : free);
    parity_->set_enabled(!trainer_.is_busy() && idle == State::Ready, activity_ == Activity::Comparing && !stopping_);
    roofline_->set_state({.is_free = !trainer_.is_busy(),
                          .can_stop = activity_ == Activity::Measuring && !stopping_,
                          .has_model = idle == State::Ready,
                          .has_run = !run_.empty()});
    profiler_.set_run(run_);
    numerics_->set_busy(trainer_.is_busy());
    memory_->sizing().setEnabled(!trainer_.is_busy());
    data_->setEnabled(!trainer_.is_busy());
    // A job in progress has the memory, and its run has no model yet.
    const std::string model = trainer_.is_busy() ? "" : model_;
    const std::string saved = trainer_.is_busy() ? "" : run_;
    prompt_->set_sources(model, saved);
    replier_.set_sources(model, saved);
    toolbar_->setEnabled(!trainer_.is_busy());
    progress_->setRange(0, 0);
    progress_->setVisible(trainer_.is_busy() || planner_.is_busy());
}

/// A run is stopped and saved first, with the window still alive.
void MainWindow::closeEvent(QCloseEvent* event) {
    closing_ = trainer_.is_busy();
    event->setAccepted(!closing_);
    if (closing_) {
        request_stop();
    }
}

} // namespace vernier::workbench
