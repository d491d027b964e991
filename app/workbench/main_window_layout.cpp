// Remembering where the window's parts are.

#include "app/workbench/main_window.h"
#include "app/workbench/panel_tabs.h"

#include <QSplitter>

namespace vernier::workbench {
namespace {

/// By the panel's name and the splitter's place in it.
void for_each_splitter(const Panels& panels, const std::function<void(const QString& key, QSplitter&)>& visit) {
    for (const Panels::Entry& panel : panels.all()) {
        int number = 0;
        for (QSplitter* splitter : panel.widget->findChildren<QSplitter*>()) {
            visit(QStringLiteral("splitters/%1-%2").arg(panel.widget->objectName()).arg(number++), *splitter);
        }
    }
}

} // namespace

void MainWindow::save_layout() {
    preferences_.set("window/geometry", saveGeometry());
    preferences_.set("window/docked", tabs_->docked_names());
    preferences_.set("window/state", saveState());
    for_each_splitter(panels_, [this](const QString& key, const QSplitter& splitter) {
        preferences_.set(key, splitter.saveState());
    });
}

/// Qt passes over a state that is missing or damaged.
void MainWindow::restore_layout() {
    first_layout_ = saveState();
    restoreGeometry(preferences_.get("window/geometry").toByteArray());
    for (const QString& name : preferences_.get("window/docked").toStringList()) {
        tabs_->move_to_dock(name);
    }
    restoreState(preferences_.get("window/state").toByteArray());
    for_each_splitter(panels_, [this](const QString& key, QSplitter& splitter) {
        splitter.setProperty("first_state", splitter.saveState());
        splitter.restoreState(preferences_.get(key).toByteArray());
    });
}

void MainWindow::reset_layout() {
    tabs_->gather();
    restoreState(first_layout_);
    for_each_splitter(panels_, [](const QString& /*key*/, QSplitter& splitter) {
        splitter.restoreState(splitter.property("first_state").toByteArray());
    });
}

} // namespace vernier::workbench
