// The window's menus, and so its shortcuts.

#include "app/workbench/language.h"
#include "app/workbench/main_window.h"
#include "app/workbench/page_stack.h"
#include "views/document/policy_document.h"
#include "views/finder.h"
#include "views/frame/guide.h"
#include "views/model/model_page.h"
#include "views/theme.h"
#include "views/widgets.h"

#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QMenuBar>
#include <QMessageBox>

namespace vernier::workbench {

template <class Slot>
QAction* MainWindow::add_action(QMenu& menu, const char* name, const QString& text, const QKeySequence& keys, Slot slot,
                                std::function<bool()> is_possible) {
    QAction* action = menu.addAction(text, keys, this, &views::Field::finish_typing);
    connect(action, &QAction::triggered, this, slot);
    action->setObjectName(name);
    if (is_possible) {
        conditions_.emplace_back(action, std::move(is_possible));
    }
    return action;
}

void MainWindow::add_choices(QMenu& menu, const QString& key, const QStringList& names, const QStringList& texts,
                             const std::function<void(const QString&)>& apply) {
    auto* group = new QActionGroup(&menu);
    for (qsizetype i = 0; i < names.size(); ++i) {
        QAction* action = group->addAction(menu.addAction(texts[i], this, [=, this, name = names[i]] {
            preferences_.set(key, name);
            apply(name);
        }));
        action->setObjectName(key + ' ' + names[i]);
        action->setCheckable(true);
        action->setChecked(preferences_.get(key, "system") == names[i]);
    }
}

void MainWindow::build_file_menu() {
    QMenu& menu = *menuBar()->addMenu(tr("&File"));
    const auto is_free = [this] { return !session_->is_busy(); };
    auto* models = findChild<views::ModelPage*>();
    add_action(menu, "new_project", tr("&New project"), QKeySequence::New, &MainWindow::new_project, is_free);
    add_action(menu, "open_folder", tr("&Open a model or a run…"), QKeySequence::Open,
               [models] { models->ask_for_folder(); });
    add_action(menu, "open_file", tr("Open a GGUF file, a &project or a calibration…"),
               Qt::CTRL | Qt::SHIFT | Qt::Key_O, [models] { models->ask_for_file(); });
    add_action(menu, "type_location", tr("Type a &name"), Qt::CTRL | Qt::Key_L, [models] { models->ask_for_name(); });
    QMenu* recent = menu.addMenu(tr("Open &recent"));
    connect(recent, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& name : preferences_.recent()) {
            recent->addAction(QString(name).replace('&', "&&"), this, [this, name] { open(name); });
        }
    });
    add_action(menu, "demo", tr("Start the &demo"), {}, [this] { start_demo(); }, is_free);
    menu.addSeparator();
    add_action(menu, "save_project", tr("&Save the project"), QKeySequence::Save, [this] { project_->save(); });
    add_action(menu, "save_project_as", tr("Save the project &as…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
               [this] { project_->save_as(); });
    menu.addSeparator();
    add_action(menu, "quit", tr("&Quit"), Qt::CTRL | Qt::Key_Q, &QWidget::close);
}

void MainWindow::build_edit_menu() {
    QMenu& menu = *menuBar()->addMenu(tr("&Edit"));
    QUndoStack* history = &document_.policy.history();
    QAction* undo = add_action(
        menu, "undo", tr("&Undo"), QKeySequence::Undo, [history] { history->undo(); },
        [this, history] { return history->canUndo() && document_.can->edit; });
    QAction* redo = add_action(
        menu, "redo", tr("&Redo"), {}, [history] { history->redo(); },
        [this, history] { return history->canRedo() && document_.can->edit; });
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    connect(history, &QUndoStack::indexChanged, this, [=, this] {
        undo->setText(history->canUndo() ? tr("&Undo: %1").arg(history->undoText()) : tr("&Undo"));
        redo->setText(history->canRedo() ? tr("&Redo: %1").arg(history->redoText()) : tr("&Redo"));
        show_state();
    });
    menu.addSeparator();
    add_action(menu, "copy_command", tr("Copy as &command"), Qt::CTRL | Qt::SHIFT | Qt::Key_C,
               &MainWindow::copy_command, [this] { return !document_.model->empty(); });
    const auto has_plan = [this] { return document_.focus.plan() != nullptr; };
    add_action(
        menu, "find", tr("&Find a tensor or a module"), QKeySequence::Find,
        [this] {
            finder_->setFocus();
            finder_->selectAll();
        },
        has_plan);
    add_action(
        menu, "pick_nothing", tr("Pick &nothing"), Qt::CTRL | Qt::SHIFT | Qt::Key_A,
        [this] { document_.focus.pick_module({}); }, has_plan);
}

void MainWindow::build_view_menu() {
    QMenu& menu = *menuBar()->addMenu(tr("&View"));
    std::array<int, 2> numbers{};
    for (const views::Guide::Page& page : views::Guide::pages()) {
        const QString keys = page.is_on_path ? "Ctrl+%1" : "Alt+%1";
        menu.addAction(page.title, QKeySequence(keys.arg(++numbers.at(page.is_on_path ? 0 : 1))), this,
                       [this, page] { show_panel(page.name); });
    }
    add_action(menu, "next_page", tr("&Next page"), Qt::CTRL | Qt::Key_Tab, [this] { pages_->turn(1); });
    add_action(menu, "previous_page", tr("&Previous page"), Qt::CTRL | Qt::SHIFT | Qt::Key_Tab,
               [this] { pages_->turn(-1); });
    menu.addSeparator();
    jobs_dock_->toggleViewAction()->setShortcut(Qt::CTRL | Qt::Key_J);
    menu.addAction(jobs_dock_->toggleViewAction());
    add_action(menu, "move_beside", tr("Move this panel &beside the others"), Qt::CTRL | Qt::Key_B,
               [this] { pages_->move_to_dock(QString(*document_.page)); });
    add_action(menu, "reset_layout", tr("&Reset the layout"), {}, &MainWindow::reset_layout);
    add_action(menu, "full_screen", tr("&Full screen"), Qt::Key_F11,
               [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
    menu.addSeparator();
    add_choices(*menu.addMenu(tr("&Theme")), "theme", views::theme_names(),
                {tr("As the desktop"), tr("Light"), tr("Dark")}, views::apply_theme);
    // Each language names itself.
    add_choices(*menu.addMenu(tr("&Language")), "language", language_names(),
                {tr("As the desktop"), "English", "Deutsch (maschinell übersetzt)", "简体中文（机器翻译）"},
                [this](const QString& /*name*/) {
                    QMessageBox::information(this, tr("Language"),
                                             tr("It changes when the workbench is next started."));
                });
}

void MainWindow::build_jobs_menu() {
    QMenu& menu = *menuBar()->addMenu(tr("&Jobs"));
    const auto can_queue = [this] { return document_.can->queue; };
    add_action(
        menu, "queue_run", tr("&Start the run, or queue it"), Qt::CTRL | Qt::Key_R,
        [this] {
            show_panel("train");
            Q_EMIT document_.requests.start();
        },
        can_queue);
    add_action(
        menu, "start_detached", tr("Start the run &detached"), Qt::CTRL | Qt::SHIFT | Qt::Key_R,
        [this] { Q_EMIT document_.requests.start_detached(); }, [this] { return document_.can->start; });
    add_action(menu, "ask_for_sweep", tr("Queue a s&weep…"), {}, &MainWindow::ask_for_sweep, can_queue);
    menu.addSeparator();
    add_action(
        menu, "stop_job", tr("S&top"), Qt::CTRL | Qt::Key_Period, [this] { Q_EMIT document_.requests.stop(); },
        [this] { return document_.can->stop; });
}

void MainWindow::build_help_menu() {
    QMenu& menu = *menuBar()->addMenu(tr("&Help"));
    add_action(menu, "keys", tr("&Keys and pointer"), QKeySequence::HelpContents, [this] {
        const QStringList paragraphs{
            tr("Everywhere: the menus show their shortcuts. Tab goes through a panel, and Ctrl+Tab to the next one."),
            tr("In the graph: the arrow keys go from box to box, Enter or a double click folds and unfolds, plus and "
               "minus or Ctrl with the wheel zoom, and Home shows all."),
            tr("In a plot: the arrow keys or dragging pan, plus and minus or the wheel zoom, Home or a double click "
               "shows all, L changes the scale, and the right button opens its menu."),
            tr("What is measured is drawn solid, what is predicted dashed or hollow, and what is emulated dotted or "
               "as a triangle.")};
        QMessageBox::information(this, tr("Keys and pointer"), paragraphs.join("\n\n"));
    });
    add_action(menu, "about", tr("&About Vernier"), {}, [this] {
        QMessageBox::about(
            this, tr("About Vernier"),
            tr("Vernier %1, a workbench for fine-tuning models.").arg(QApplication::applicationVersion()) + "\n\n" +
                tr("The German and Chinese texts are machine-translated. The engine's rarer messages are in English, "
                   "as on the command line."));
    });
    add_action(menu, "about_qt", tr("About &Qt"), {}, [] { QApplication::aboutQt(); });
}

} // namespace vernier::workbench
