// The window's menus, and so its shortcuts.

#include "app/workbench/language.h"
#include "app/workbench/main_window.h"
#include "app/workbench/panel_tabs.h"
#include "views/finder.h"
#include "views/policy_document.h"
#include "views/theme.h"

#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>

namespace vernier::workbench {

template <class Slot>
QAction* MainWindow::add_action(QMenu& menu, const char* name, const QString& text, const QKeySequence& keys, Slot slot,
                                std::function<bool()> is_possible) {
    QAction* action = menu.addAction(text, keys, this, slot);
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
    const auto open_chosen = [this](const QString& path) {
        if (!path.isEmpty()) {
            open(path);
        }
    };
    add_action(menu, "new_project", tr("&New project"), QKeySequence::New, &MainWindow::new_project, is_free);
    add_action(
        menu, "open_folder", tr("&Open a model or a run…"), QKeySequence::Open,
        [=, this] { open_chosen(QFileDialog::getExistingDirectory(this, tr("Open a model or a run"))); }, is_free)
        ->setIconText(tr("Browse…"));
    add_action(
        menu, "open_file", tr("Open a GGUF file, a &project or a calibration…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O,
        [=, this] {
            open_chosen(QFileDialog::getOpenFileName(
                this, tr("Open a file"), {}, tr("Models, projects and calibrations (*.gguf *.vernier *.json)")));
        },
        is_free);
    add_action(
        menu, "type_location", tr("Type a &name"), Qt::CTRL | Qt::Key_L,
        [this] {
            location_->setFocus();
            location_->selectAll();
        },
        is_free);
    QMenu* recent = menu.addMenu(tr("Open &recent"));
    conditions_.emplace_back(recent->menuAction(), is_free);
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
    QUndoStack* history = &panels_.policy->history();
    QAction* undo = add_action(
        menu, "undo", tr("&Undo"), QKeySequence::Undo, [history] { history->undo(); },
        [this, history] { return history->canUndo() && !session_->is_locked(); });
    QAction* redo = add_action(
        menu, "redo", tr("&Redo"), {}, [history] { history->redo(); },
        [this, history] { return history->canRedo() && !session_->is_locked(); });
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    undo->setIconText(tr("Undo"));
    redo->setIconText(tr("Redo"));
    connect(history, &QUndoStack::indexChanged, this, [=, this] {
        undo->setText(history->canUndo() ? tr("&Undo: %1").arg(history->undoText()) : tr("&Undo"));
        redo->setText(history->canRedo() ? tr("&Redo: %1").arg(history->redoText()) : tr("&Redo"));
        undo->setToolTip(history->undoText());
        redo->setToolTip(history->redoText());
        show_state();
    });
    menu.addSeparator();
    add_action(menu, "copy_command", tr("Copy as &command"), Qt::CTRL | Qt::SHIFT | Qt::Key_C,
               &MainWindow::copy_command, [this] { return session_->is_ready(); });
    const auto has_plan = [this] { return panels_.focus->plan() != nullptr; };
    add_action(
        menu, "find", tr("&Find a tensor or a module"), QKeySequence::Find,
        [this] {
            finder_->setFocus();
            finder_->selectAll();
        },
        has_plan);
    add_action(
        menu, "pick_nothing", tr("Pick &nothing"), Qt::CTRL | Qt::SHIFT | Qt::Key_A,
        [this] { panels_.focus->pick_module({}); }, has_plan);
}

void MainWindow::build_view_menu() {
    QMenu& menu = *menuBar()->addMenu(tr("&View"));
    int number = 0;
    for (const auto& [widget, title] : panels_.all()) {
        const QKeySequence keys = number < 10 ? QKeySequence(QStringLiteral("Ctrl+%1").arg(number)) : QKeySequence();
        menu.addAction(title, keys, this, [this, name = widget->objectName()] {
            show_panel(name);
            tabs_->setFocus();
        });
        ++number;
    }
    menu.addSeparator();
    inspector_dock_->toggleViewAction()->setShortcut(Qt::CTRL | Qt::Key_I);
    jobs_dock_->toggleViewAction()->setShortcut(Qt::CTRL | Qt::Key_J);
    menu.addActions({inspector_dock_->toggleViewAction(), jobs_dock_->toggleViewAction()});
    add_action(menu, "move_beside", tr("Move this panel &beside the others"), Qt::CTRL | Qt::Key_B,
               [this] { tabs_->move_to_dock(tabs_->current_name()); });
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
    const auto can_queue = [this] { return session_->is_ready() && !session_->is_locked(); };
    add_action(
        menu, "queue_run", tr("&Start the run, or queue it"), Qt::CTRL | Qt::Key_R,
        [this] {
            show_panel("training");
            session_->start_run();
        },
        can_queue);
    add_action(
        menu, "start_detached", tr("Start the run &detached"), Qt::CTRL | Qt::SHIFT | Qt::Key_R,
        [this] { session_->start_detached(); }, [this] { return session_->is_ready() && !session_->is_busy(); });
    add_action(menu, "ask_for_sweep", tr("Queue a s&weep…"), {}, &MainWindow::ask_for_sweep, can_queue);
    menu.addSeparator();
    add_action(
        menu, "stop_job", tr("S&top"), Qt::CTRL | Qt::Key_Period, [this] { session_->stop(); },
        [this] { return session_->can_stop(); });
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
                tr("The German and Chinese texts are machine-translated. Messages that come from the "
                   "engine are in English, as on the command line."));
    });
    add_action(menu, "about_qt", tr("About &Qt"), {}, [] { QApplication::aboutQt(); });
}

} // namespace vernier::workbench
