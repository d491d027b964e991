#include "app/workbench/main_window.h"

#include "app/workbench/jobs_view.h"
#include "app/workbench/panel_tabs.h"
#include "engine/formats/calibration_file.h"
#include "engine/formats/policy_file.h"
#include "engine/hub/model_files.h"
#include "engine/models/open_model.h"
#include "engine/nn/network/graph_file.h"
#include "engine/options/project.h"
#include "views/compare/compare_panel.h"
#include "views/finder.h"
#include "views/inspector.h"
#include "views/notice.h"
#include "views/precision/precision_panel.h"
#include "views/qt_string.h"
#include "views/start_page.h"
#include "views/training/sweep_dialog.h"
#include "views/training/training_panel.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QCloseEvent>
#include <QDockWidget>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QProgressBar>
#include <QScreen>
#include <QStatusBar>
#include <QToolBar>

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
      panels_(*this),
      location_(new QLineEdit),
      finder_(new views::Finder(*panels_.focus)),
      notice_(new views::Notice),
      summary_(views::plain_label()),
      progress_(new QProgressBar),
      tabs_(new PanelTabs(*this, panels_.all())),
      session_(std::make_unique<Session>(panels_)),
      project_(std::make_unique<ProjectFile>(*session_, *this)) {
    setWindowIcon(QIcon(":/icons/vernier.svg"));
    setAcceptDrops(true);
    resize(first_size(*screen()));
    notice_->setObjectName("notice");
    auto* central = new QWidget;
    auto* layout = new QVBoxLayout(central);
    layout->setContentsMargins(4, 2, 0, 0);
    layout->addWidget(notice_);
    layout->addWidget(tabs_, 1);
    setCentralWidget(central);
    summary_->setWordWrap(false);
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    progress_->setAccessibleName(tr("Progress"));
    progress_->setFixedSize(200, fontMetrics().height());
    statusBar()->addWidget(summary_, 1);
    statusBar()->addPermanentWidget(progress_);

    build_docks();
    build_file_menu();
    build_edit_menu();
    build_view_menu();
    build_jobs_menu();
    build_help_menu();
    build_toolbar();
    connect_session();
    panels_.start->set_recent(preferences_.recent());
    restore_layout();
    show_state();
}

/// The views point at what this holds, and signal as they lose the focus. So they are cut off first, and go next.
MainWindow::~MainWindow() {
    for (QObject* child : findChildren<QObject*>()) {
        child->disconnect(this);
    }
    panels_.policy->history().disconnect(this);
    project_.reset();
    session_.reset();
    tabs_->gather();
    delete takeCentralWidget();
    delete inspector_dock_;
    delete jobs_dock_;
}

void MainWindow::build_toolbar() {
    location_->setObjectName("location");
    location_->setAccessibleName(tr("Model, run or project"));
    location_->setPlaceholderText(
        tr("A hub name like openai-community/gpt2, or the path of a model, a run or a project"));
    location_->setAcceptDrops(false); // The window takes them.
    connect(location_, &QLineEdit::returnPressed, this, [this] { open(location_->text()); });
    // A name that is typed but not opened must not look like the model that Start would train.
    connect(location_, &QLineEdit::textChanged, this,
            [this](const QString& text) { session_->set_confirmed(text.trimmed() == opened_); });
    finder_->setMaximumWidth(panels_.inspector->sizeHint().width());

    QToolBar* toolbar = addToolBar(tr("Location"));
    toolbar->setObjectName("toolbar");
    toolbar->setMovable(false);
    toolbar->toggleViewAction()->setVisible(false);
    toolbar->addWidget(location_);
    toolbar->addAction(findChild<QAction*>("open_folder"));
    toolbar->addSeparator();
    toolbar->addAction(findChild<QAction*>("undo"));
    toolbar->addAction(findChild<QAction*>("redo"));
    toolbar->addSeparator();
    toolbar->addWidget(finder_);
}

void MainWindow::build_docks() {
    const auto add = [this](const char* name, const QString& title, QWidget* content, Qt::DockWidgetArea area) {
        auto* dock = new QDockWidget(title, this);
        dock->setObjectName(name);
        dock->setWidget(content);
        addDockWidget(area, dock);
        return dock;
    };
    setDockNestingEnabled(true);
    inspector_dock_ = add("inspector dock", tr("Inspector"), panels_.inspector, Qt::RightDockWidgetArea);
    jobs_dock_ = add("jobs dock", tr("Jobs"), new JobsView(session_->queue()), Qt::BottomDockWidgetArea);
    jobs_dock_->hide();
}

void MainWindow::connect_session() {
    Session* session = session_.get();
    connect(session, &Session::warned, notice_, &views::Notice::add);
    connect(session, &Session::notices_outdated, notice_, &QWidget::hide);
    connect(session, &Session::described, summary_, &QLabel::setText);
    connect(session, &Session::panel_wanted, this, &MainWindow::show_panel);
    connect(session, &Session::state_changed, this, &MainWindow::show_state);
    connect(session, &Session::settled, this, &MainWindow::end_job);
    connect(&session->queue().runner(), &JobRunner::progressed, this, [this](const QString& /*text*/, double share) {
        progress_->setRange(0, 100);
        progress_->setValue(static_cast<int>(100 * share));
    });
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
    connect(panels_.start, &views::StartPage::open_requested, this, &MainWindow::open);
    connect(panels_.start, &views::StartPage::demo_requested, this, &MainWindow::start_demo);
    connect(panels_.compare, &views::ComparePanel::open_requested, this, &MainWindow::open);
    connect(panels_.compare, &views::ComparePanel::sweep_requested, this, &MainWindow::ask_for_sweep);
}

void MainWindow::show_panel(const QString& name) {
    tabs_->show_panel(name);
}

bool MainWindow::pick(const QString& name) {
    return finder_->find(name);
}

void MainWindow::open(const QString& name) {
    const std::string path = views::typed_path(name);
    if (session_->is_busy()) {
        notice_->add(tr("A job is running. Wait for it or stop it, and then open this again."), false);
    } else if (is_calibration(path)) {
        location_->setText(opened_);
        show_panel("roofline");
        session_->open_calibration(path);
    } else if (is_project(path) || path.ends_with(".vernier")) {
        open_project(qt(path));
    } else {
        session_->check_opens(path,
                              [this, name](bool opens) { opens ? open_checked(name) : location_->setText(opened_); });
    }
}

void MainWindow::open_checked(const QString& name) {
    const std::string path = views::typed_path(name);
    if (session_->is_busy()) { // It began during the check.
        open(name);
    } else if (path.empty() || !is_run(path)) {
        show_opened(name.trimmed());
        session_->open_model(path);
    } else if (project_->confirm_discard()) {
        show_opened(name.trimmed());
        session_->open_run(path);
        project_->close();
        show_panel("training");
    } else {
        location_->setText(opened_);
    }
}

void MainWindow::open_project(const QString& path) {
    try {
        if (project_->confirm_discard()) {
            project_->open(path);
            show_opened(qt(session_->options().model));
        }
    } catch (const std::exception& exception) {
        const Failure failure = explain(exception);
        notice_->add(qt(failure.message), true);
        Q_EMIT settled(failure.exit_status, qt(failure.message));
    }
    location_->setText(opened_);
}

void MainWindow::show_opened(const QString& name) {
    opened_ = name;
    location_->setText(name);
    session_->set_confirmed(true);
    if (!name.isEmpty() && tabs_->current_name() == "home") {
        show_panel("graph");
    }
}

void MainWindow::new_project() {
    if (project_->confirm_discard()) {
        show_opened({});
        session_->open_options({});
        project_->close();
        show_panel("home");
    }
}

void MainWindow::start_demo(const QString& name) {
    if (!session_->is_busy() && project_->confirm_discard()) {
        show_opened({});
        show_panel("training");
        session_->start_demo(name);
        project_->close();
    }
}

void MainWindow::drop(const QString& path) {
    const fs::path file = path.toStdString();
    // A network's data can be a .safetensors file too.
    const bool is_weights = file.extension() == ".safetensors" &&
                            (file.stem().string().starts_with("model") || file.filename() == adapter_weights_file);
    if (is_folder(file) || file.filename() == "config.json" || is_project(file) || is_calibration(file) ||
        has_format(file, network::graph_format)) {
        open(path);
    } else if (is_weights || file.filename() == run_options_file) {
        open(qt(file.parent_path().string()));
    } else if (session_->is_locked()) {
        notice_->add(tr("A job is running. Wait for it or stop it, and then open this again."), false);
    } else if (has_format(file, policy_format)) {
        panels_.precision->load_policy_file(path);
        show_panel("precision");
    } else {
        panels_.training->form().edit("data", path);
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
        if (views::SweepDialog dialog(*base, session_->usual_rate(), this); dialog.exec() == QDialog::Accepted) {
            for (const RunOptions& run : dialog.runs()) {
                session_->queue_run(run);
            }
            show_panel("compare");
        }
    }
}

void MainWindow::show_state() {
    const QString name = QFileInfo(project_->path().isEmpty() ? opened_ : project_->path()).fileName();
    setWindowTitle(name.isEmpty() ? "Vernier[*]" : QString(name).replace("[*]", "[*][*]") + "[*] – Vernier");
    setWindowModified(project_->is_modified());
    for (const auto& [action, is_possible] : conditions_) {
        action->setEnabled(is_possible());
    }
    location_->setEnabled(!session_->is_busy());
    panels_.start->setEnabled(!session_->is_busy());
    finder_->setEnabled(panels_.focus->plan() != nullptr);
    progress_->setRange(0, 0);
    progress_->setVisible(session_->is_busy() || session_->is_planning());
}

void MainWindow::remember(const QString& name) {
    const QFileInfo file(qt(views::typed_path(name)));
    preferences_.add_recent(file.exists() ? file.absoluteFilePath() : name);
    panels_.start->set_recent(preferences_.recent());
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

bool MainWindow::confirm_dropping_jobs() {
    return !session_->queue().has_waiting() ||
           QMessageBox::question(this, tr("Jobs are waiting"),
                                 tr("Close the window, and drop the jobs that have not started?"),
                                 QMessageBox::Close | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Close;
}

void MainWindow::quit() {
    set_closing(true);
    close();
}

/// A run is stopped and saved first, with the window still alive.
void MainWindow::closeEvent(QCloseEvent* event) {
    set_closing(is_closing_ || (confirm_dropping_jobs() && project_->confirm_discard()));
    event->setAccepted(is_closing_ && !session_->is_busy());
    if (is_closing_) {
        session_->queue().cancel_waiting();
        session_->queue().stop_running();
        save_layout();
    }
}

} // namespace vernier::workbench
