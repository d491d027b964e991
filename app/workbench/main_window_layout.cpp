// Where the window's parts are, and remembering that.

#include "app/workbench/jobs_view.h"
#include "app/workbench/main_window.h"
#include "app/workbench/page_stack.h"
#include "views/finder.h"
#include "views/frame/guide.h"
#include "views/frame/sidebar.h"
#include "views/frame/strip.h"
#include "views/inspector.h"
#include "views/notice.h"

#include <QBoxLayout>
#include <QDockWidget>
#include <QSplitter>
#include <QStatusBar>

namespace vernier::workbench {
namespace {

/// By the page's name and the splitter's place in it.
void for_each_splitter(const QWidget& window, const std::function<void(const QString& key, QSplitter&)>& visit) {
    for (const views::Guide::Page& page : views::Guide::pages()) {
        int number = 0;
        for (QSplitter* splitter : window.findChild<QWidget*>(page.name + " page")->findChildren<QSplitter*>()) {
            visit(QStringLiteral("panes/%1-%2").arg(page.name).arg(number++), *splitter);
        }
    }
}

QBoxLayout* packed(QBoxLayout::Direction direction, QWidget* parent = nullptr) {
    auto* layout = new QBoxLayout(direction, parent);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    return layout;
}

} // namespace

void MainWindow::build_frame() {
    notice_->setObjectName("notice");
    problem_->setObjectName("problem_notice");
    docks_->setWindowFlags(Qt::Widget);
    docks_->setCentralWidget(pages_);
    QBoxLayout* work = packed(QBoxLayout::TopToBottom);
    work->addWidget(problem_);
    work->addWidget(notice_);
    work->addWidget(docks_, 1);

    auto* side = new QFrame;
    side->setObjectName("side");
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins(0, 0, 0, views::space::usual);
    column->addWidget(new views::Sidebar(document_), 1);
    auto* margins = new QHBoxLayout;
    margins->setContentsMargins(views::space::usual, 0, views::space::usual, 0);
    margins->addWidget(finder_);
    column->addLayout(margins);
    side->setFixedWidth(12 * fontMetrics().height() + views::space::wide);

    QBoxLayout* body = packed(QBoxLayout::LeftToRight);
    body->addWidget(side);
    body->addLayout(work, 1);
    setCentralWidget(new QWidget);
    QBoxLayout* whole = packed(QBoxLayout::TopToBottom, centralWidget());
    whole->addWidget(new views::Strip(document_));
    whole->addLayout(body, 1);
}

void MainWindow::build_docks() {
    const auto add = [this](const char* name, const QString& title, QWidget* content, Qt::DockWidgetArea area) {
        auto* dock = new QDockWidget(title, docks_);
        dock->setObjectName(name);
        dock->setWidget(content);
        docks_->addDockWidget(area, dock);
        dock->hide();
        return dock;
    };
    docks_->setDockNestingEnabled(true);
    inspector_dock_ = add("inspector dock", tr("Inspector"), new views::Inspector(document_), Qt::RightDockWidgetArea);
    inspector_dock_->installEventFilter(this);
    jobs_dock_ = add("jobs dock", tr("Jobs"), new JobsView(session_->queue()), Qt::BottomDockWidgetArea);
}

void MainWindow::build_status_bar() {
    QLabel* legend = views::plain_label(tr("≈ predicted     △ emulated     All else is measured."), "caption");
    legend->setWordWrap(false);
    legend->setToolTip(tr("What is measured is drawn solid, what is predicted dashed or hollow, and what is emulated "
                          "dotted or as a triangle."));
    statusBar()->setContentsMargins(views::space::wide - views::space::tight, 0, views::space::usual, 0);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(summary_, 1);
    statusBar()->addPermanentWidget(legend);
}

void MainWindow::show_inspector() {
    const bool is_on_path = views::Guide::page_named(*document_.page).value_or(views::Guide::Page{}).is_on_path;
    const bool has_pick = document_.focus.plan() && document_.focus.pick() != views::Pick{};
    inspector_dock_->setVisible(has_pick && (!is_on_path || !pages_->docked_names().isEmpty()));
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    if (watched == inspector_dock_ && event->type() == QEvent::Close) {
        document_.focus.pick_module({});
    }
    return QMainWindow::eventFilter(watched, event);
}

void MainWindow::save_layout() {
    preferences_.set("window/geometry", saveGeometry());
    preferences_.set("window/docked", pages_->docked_names());
    preferences_.set("window/state", docks_->saveState());
    for_each_splitter(
        *this, [this](const QString& key, const QSplitter& splitter) { preferences_.set(key, splitter.saveState()); });
}

/// Qt passes over a state that is missing or damaged.
void MainWindow::restore_layout() {
    first_layout_ = docks_->saveState();
    restoreGeometry(preferences_.get("window/geometry").toByteArray());
    for (const QString& name : preferences_.get("window/docked").toStringList()) {
        pages_->move_to_dock(name);
    }
    docks_->restoreState(preferences_.get("window/state").toByteArray());
    for_each_splitter(*this, [this](const QString& key, QSplitter& splitter) {
        splitter.setProperty("first_state", splitter.saveState());
        splitter.restoreState(preferences_.get(key).toByteArray());
    });
    show_inspector();
}

void MainWindow::reset_layout() {
    pages_->gather();
    docks_->restoreState(first_layout_);
    for_each_splitter(*this, [](const QString& /*key*/, QSplitter& splitter) {
        splitter.restoreState(splitter.property("first_state").toByteArray());
    });
    show_inspector();
}

} // namespace vernier::workbench
