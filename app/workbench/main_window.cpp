#include "app/workbench/main_window.h"

#include "app/workbench/page_stack.h"
#include "engine/core/units.h"
#include "engine/formats/calibration_file.h"
#include "engine/formats/policy_file.h"
#include "engine/hub/model_files.h"
#include "engine/nn/network/graph_file.h"
#include "engine/options/project.h"
#include "views/finder.h"
#include "views/frame/guide.h"
#include "views/graph/graph_panel.h"
#include "views/notice.h"
#include "views/precision/rule_editor.h"
#include "views/qt_string.h"
#include "views/training/sweep_dialog.h"
#include "views/widgets.h"
#include "views/words.h"

#include <QClipboard>
#include <QCloseEvent>
#include <QDockWidget>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QStatusBar>

namespace vernier::workbench {

using views::qt;

namespace {

QSize first_size(const QScreen& screen) {
    constexpr QSize usual(1340, 700); // With its frame, that fits a screen of 1366 x 768.
    return QGuiApplication::platformName() == "offscreen" ? usual : usual.boundedTo(screen.availableSize());
}

} // namespace

MainWindow::MainWindow(const QString& preferences_file)
    : preferences_(preferences_file),
      docks_(new QMainWindow),
      pages_(new PageStack(document_, *docks_)),
      finder_(new views::Finder(document_.focus)),
      notice_(new views::Notice),
      problem_(new views::Notice),
      summary_(new views::Line("caption")),
      session_(std::make_unique<Session>(document_)),
      project_(std::make_unique<ProjectFile>(*session_, *this)) {
    setWindowIcon(QIcon(":/icons/vernier.svg"));
    setAcceptDrops(true);
    resize(first_size(*screen()));
    build_frame();
    build_docks();
    build_status_bar();
    build_file_menu();
    build_edit_menu();
    build_view_menu();
    build_jobs_menu();
    build_help_menu();
    connect_session();
    connect_document();
    session_->librarian().set_recent(preferences_.recent());
    restore_layout();
    views::dress(*this);
}

/// The pages point at the document, and signal as they lose the focus. So they are cut off first, and go next.
MainWindow::~MainWindow() {
    for (QObject* child : findChildren<QObject*>()) {
        child->blockSignals(true);
    }
    document_.requests.blockSignals(true);
    document_.policy.history().blockSignals(true);
    delete jobs_dock_;
    project_.reset();
    session_.reset();
    delete takeCentralWidget();
}

void MainWindow::connect_session() {
    Session* session = session_.get();
    connect(session, &Session::warned, notice_, &views::Notice::add);
    connect(session, &Session::notices_outdated, notice_, &QWidget::hide);
    connect(session, &Session::settled, this, &MainWindow::end_job);
    connect(&session->queue(), &JobQueue::rowsInserted, this, [this] {
        if (session_->is_busy()) {
            jobs_dock_->show(); // That is the only place where a job that waits can be seen.
        }
    });
    connect(&session->queue(), &JobQueue::ended, this, [this](const QueuedJob& job) {
        if (job.state == QueuedJob::State::Failed) {
            set_closing(false); // The user must see that the run was not saved.
        }
        if (!job.run.empty() && is_run(job.run) && !opened_.isEmpty()) {
            remember(qt(job.run));
        }
    });
    connect(project_.get(), &ProjectFile::changed, this, &MainWindow::show_state);
    connect(project_.get(), &ProjectFile::failed, this,
            [this](const QString& message) { notice_->add(message, true); });
}

void MainWindow::connect_document() {
    using views::Requests;
    connect(&document_.requests, &Requests::open, this, [this](const QString& name) { open(name); });
    connect(&document_.requests, &Requests::open_and_resume, this,
            [this](const QString& run) { open(run, Then::Resume); });
    connect(&document_.requests, &Requests::open_card, this,
            [this](const QString& model) { open(model, Then::ChooseLora); });
    connect(&document_.requests, &Requests::demo, this, &MainWindow::start_demo);
    connect(&document_.requests, &Requests::sweep, this, &MainWindow::ask_for_sweep);
    connect(&document_.focus, &views::Focus::changed, this, &MainWindow::show_inspector);
    connect(finder_, &views::Finder::found, this, [this] {
        if (inspector_dock_->isHidden()) {
            show_panel("graph");
        }
    });
    document_.page.watch(this, &MainWindow::show_inspector);
    document_.page.watch(this, &MainWindow::show_state);
    document_.can.watch(this, &MainWindow::show_state);
    document_.page.watch(this, &MainWindow::show_problem);
    document_.problem.watch(this, &MainWindow::show_problem);
    document_.can.watch(this, &MainWindow::show_problem);
    document_.job.watch(this, &MainWindow::show_summary);
    document_.outlook.watch(this, &MainWindow::show_summary);
}

bool MainWindow::is_reading() const {
    return session_->is_reading() || findChild<views::GraphPanel*>()->is_busy();
}

void MainWindow::show_panel(const QString& name) {
    pages_->show_page(name);
}

bool MainWindow::pick(const QString& name) {
    return finder_->find(name);
}

bool MainWindow::refuses_while_busy() {
    if (session_->is_busy()) {
        notice_->add(tr("A job is running. Wait for it or stop it, and then open this again."), false);
    }
    return session_->is_busy();
}

void MainWindow::open(const QString& name, Then then) {
    const std::string path = views::typed_path(name);
    if (is_calibration(path)) {
        show_panel("roofline");
        session_->open_calibration(path);
    } else if (is_project(path) || path.ends_with(".vernier")) {
        open_project(qt(path));
    } else {
        session_->check_opens(path, [=, this] { open_checked(name, then); });
    }
}

void MainWindow::open_checked(const QString& name, Then then) {
    const std::string path = views::typed_path(name);
    if (!is_run(path)) {
        session_->open_model(path);
        if (then == Then::ChooseLora && document_.policy.history().count() == 0 && project_->path().isEmpty()) {
            document_.options.edit("lora", views::usual_rank);
        }
        show_opened(name.trimmed());
    } else if (!refuses_while_busy() && project_->confirm_discard()) {
        opened_ = name.trimmed();
        session_->open_run(path, then == Then::Resume);
        project_->close();
        show_panel("train");
    }
}

void MainWindow::open_project(const QString& path) {
    try {
        if (!refuses_while_busy() && project_->confirm_discard()) {
            project_->open(path);
            show_opened(qt(session_->options().model));
        }
    } catch (const std::exception& exception) {
        const Failure failure = explain(exception);
        notice_->add(qt(failure.message), true);
        Q_EMIT settled(failure.exit_status, qt(failure.message));
    }
}

void MainWindow::show_opened(const QString& name) {
    opened_ = name;
    if (!name.isEmpty() && *document_.page == "model") {
        show_panel(document_.options.text("data").isEmpty() ? "data" : "train");
    }
    show_state();
}

void MainWindow::new_project() {
    if (project_->confirm_discard()) {
        show_opened({});
        session_->open_options({});
        project_->close();
        show_panel("model");
    }
}

void MainWindow::start_demo(const QString& name) {
    if (!session_->is_busy() && project_->confirm_discard()) {
        show_opened({});
        show_panel("train");
        session_->start_demo(name);
        project_->close();
    }
}

void MainWindow::drop(const QString& path) {
    const fs::path file = path.toStdString();
    // A network's data can be a .safetensors file too.
    const bool is_weights = file.extension() == ".safetensors" &&
                            (file.stem().string().starts_with("model") || file.filename() == adapter_weights_file);
    const bool is_data_folder =
        is_folder(file) && *document_.page == "data" && !is_run(file) && !path_exists(file / "config.json");
    if ((is_folder(file) && !is_data_folder) || file.filename() == "config.json" || file.extension() == ".gguf" ||
        is_project(file) || is_calibration(file) || has_format(file, network::graph_format)) {
        open(path);
    } else if (is_weights || file.filename() == run_options_file) {
        open(qt(file.parent_path().string()));
    } else if (!document_.can->edit) {
        notice_->add(tr("A job is running. Wait for it or stop it, and then open this again."), false);
    } else if (has_format(file, policy_format)) {
        findChild<views::RuleEditor*>()->load(path);
        show_panel("precision");
    } else {
        document_.options.edit("data", path);
        show_panel("data");
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) {
        event->acceptProposedAction();
    }
}

/// Later, because a question must not hold up the program that was dragged from.
void MainWindow::dropEvent(QDropEvent* event) {
    for (const QUrl& url : event->mimeData()->urls()) {
        if (url.isLocalFile()) {
            QTimer::singleShot(0, this, [this, url] { drop(url.toLocalFile()); });
        }
    }
    event->acceptProposedAction();
}

void MainWindow::copy_command() {
    if (const std::optional<RunOptions> options = session_->options_of_next_run()) {
        QGuiApplication::clipboard()->setText(qt(command_line(*options)));
        statusBar()->showMessage(tr("The command is on the clipboard."), 3000);
    }
}

void MainWindow::ask_for_sweep() {
    if (const std::optional<RunOptions> base = session_->options_of_next_run("sweep-")) {
        if (views::SweepDialog dialog(*base, document_.outlook->report.usual_lr, this);
            dialog.exec() == QDialog::Accepted) {
            for (const RunOptions& run : dialog.runs()) {
                session_->queue_run(run);
            }
            show_panel("compare");
        }
    }
}

void MainWindow::show_state() {
    const QString page = views::Guide::page_named(*document_.page).value_or(views::Guide::Page{}).title;
    const bool shows_run = document_.run->is_of_options && !session_->has_demo();
    QStringList parts{page, views::Words::short_name(*document_.model),
                      shows_run ? tr("run %1").arg(views::Words::short_name(document_.run->folder)) : QString(),
                      QFileInfo(project_->path()).fileName()};
    parts.removeAll(QString());
    setWindowTitle(parts.join(" – ").replace("[*]", "[*][*]") + "[*] – Vernier");
    setWindowModified(project_->is_modified());
    for (const auto& [action, is_possible] : conditions_) {
        action->setEnabled(is_possible());
    }
    finder_->setEnabled(document_.focus.plan() != nullptr);
}

void MainWindow::show_problem() {
    const std::optional<views::Problem>& problem = *document_.problem;
    const QString& page = *document_.page;
    problem_->hide();
    // The instruments show the plan without the data, if only reading that fails.
    const bool is_planned =
        problem && (problem->is_of_data() || problem->key == "model") && document_.outlook->report.plan;
    const bool is_on_path = views::Guide::page_named(page).value_or(views::Guide::Page{}).is_on_path;
    if (problem && (is_on_path || !is_planned) && page != "train" && !(page == "data" && problem->is_of_data())) {
        problem_->add(problem->text, true);
    }
    if (const views::ShownRun& run = *document_.run;
        !run.options.model.empty() && !document_.is_run_of_open_model() &&
        QStringList{"train", "evaluate", "chat", "export"}.contains(page)) {
        problem_->add(tr("This page shows run %1, which is of %2. Open %3 again to put that run away.")
                          .arg(views::Words::short_name(run.folder), views::Words::short_name(run.options.model),
                               views::Words::short_name(*document_.model)),
                      false);
    }
}

void MainWindow::show_summary() {
    const PlanReport& report = document_.outlook->report;
    if (!document_.job->text.isEmpty() || !report.plan) {
        return summary_->setText(document_.job->text);
    }
    summary_->setText(tr("%1 with %2 parameters, %3 a batch, on %4")
                          .arg(qt(report.family), qt(format_count(report.parameters)),
                               views::Words::rows(report, report.options.batch), qt(report.plan->device.description)));
}

void MainWindow::remember(const QString& name) {
    const QFileInfo file(qt(views::typed_path(name)));
    preferences_.add_recent(file.exists() ? file.absoluteFilePath() : name);
    session_->librarian().set_recent(preferences_.recent());
}

void MainWindow::end_job(int exit_status, const QString& message) {
    const QString name = project_->path().isEmpty() ? opened_ : project_->path();
    if (exit_status == 0 && !name.isEmpty() && std::exchange(remembered_, name) != name) {
        remember(name); // Only now is it known to open.
    }
    Q_EMIT settled(exit_status, message);
    QTimer::singleShot(0, this, [this] { // By then it is known whether the job failed.
        if (is_closing_ && !session_->is_busy()) {
            close();
        }
    });
}

void MainWindow::set_closing(bool is_closing) {
    is_closing_ = is_closing;
    centralWidget()->setEnabled(!is_closing);
    menuBar()->setEnabled(!is_closing);
}

bool MainWindow::confirm_ending_jobs() {
    const QueuedJob* job = session_->queue().running();
    const bool trains = job != nullptr && job->activity == Activity::Training && (job->form || !session_->has_demo());
    const bool others_wait = session_->queue().has_waiting();
    if (!trains && !others_wait) {
        return true;
    }
    QMessageBox box(QMessageBox::Question, tr("Close the window?"),
                    trains ? tr("A run is training. It would finish its step and save, and could be resumed later.")
                           : QString(),
                    QMessageBox::Close | QMessageBox::Cancel, this);
    box.setInformativeText(others_wait ? tr("The jobs that have not started would be dropped.") : QString());
    box.button(QMessageBox::Close)->setText(trains ? tr("Stop, save and close") : tr("Close"));
    box.setDefaultButton(QMessageBox::Cancel);
    return box.exec() == QMessageBox::Close;
}

void MainWindow::quit() {
    set_closing(true);
    close();
}

/// A run is stopped and saved first, with the window still alive.
void MainWindow::closeEvent(QCloseEvent* event) {
    views::Field::finish_typing();
    set_closing(is_closing_ || (confirm_ending_jobs() && project_->confirm_discard()));
    event->setAccepted(is_closing_ && !session_->is_busy());
    if (is_closing_) {
        session_->queue().cancel_waiting();
        session_->queue().stop_running();
        save_layout();
    }
}

} // namespace vernier::workbench
