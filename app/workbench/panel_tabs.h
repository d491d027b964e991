#pragma once

#include "app/workbench/panels.h"

#include <QTabWidget>

class QDockWidget;
class QMainWindow;

namespace vernier::workbench {

/// Holds the panels as tabs. Any of them can move into a dock of the window, to be seen beside another, and comes back
/// when that is closed.
class PanelTabs : public QTabWidget {
    Q_OBJECT

public:
    PanelTabs(QMainWindow& window, const std::vector<Panels::Entry>& panels);

    void show_panel(const QString& name);
    /// That of the current tab.
    [[nodiscard]] QString current_name() const;

    /// The last tab stays where it is.
    void move_to_dock(const QString& name);
    [[nodiscard]] QStringList docked_names() const;
    void gather();

private:
    struct Place {
        QString name;
        QString title;
        QWidget* page;
        QDockWidget* dock = nullptr;
    };

    bool eventFilter(QObject* watched, QEvent* event) override;
    void move_to_tabs(Place& place);

    QMainWindow* window_;
    std::vector<Place> places_;
};

} // namespace vernier::workbench
