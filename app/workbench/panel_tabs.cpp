#include "app/workbench/panel_tabs.h"

#include "views/widgets.h"

#include <QDockWidget>
#include <QEvent>
#include <QMainWindow>
#include <QScrollArea>
#include <QSplitter>
#include <QTabBar>

namespace vernier::workbench {
namespace {

/// A page scrolls, so that no panel keeps the window from being small. The splitter hides from the scroll area that
/// wrapped text has a height for each width, which would make it scroll long before it must.
QWidget* page_for(QWidget* panel) {
    auto* holder = new QSplitter;
    holder->addWidget(panel);
    QScrollArea* area = views::scrolling(holder);
    area->setFocusPolicy(Qt::NoFocus);
    return area;
}

} // namespace

PanelTabs::PanelTabs(QMainWindow& window, const std::vector<Panels::Entry>& panels) : window_(&window) {
    setObjectName("panels");
    setDocumentMode(true);
    tabBar()->setAccessibleName(tr("Panels"));
    for (const auto& [widget, title] : panels) {
        addTab(places_.emplace_back(Place{widget->objectName(), title, page_for(widget)}).page, title);
    }
}

QString PanelTabs::current_name() const {
    return std::ranges::find(places_, currentWidget(), &Place::page)->name;
}

void PanelTabs::show_panel(const QString& name) {
    if (const auto place = std::ranges::find(places_, name, &Place::name); place != places_.end()) {
        if (place->dock != nullptr) {
            place->dock->raise();
        } else {
            setCurrentWidget(place->page);
        }
    }
}

void PanelTabs::move_to_dock(const QString& name) {
    const auto place = std::ranges::find(places_, name, &Place::name);
    if (place == places_.end() || place->dock != nullptr || count() == 1) {
        return;
    }
    removeTab(indexOf(place->page));
    place->dock = new QDockWidget(place->title, window_);
    place->dock->setObjectName(name + " dock");
    place->dock->setWidget(place->page);
    place->dock->installEventFilter(this);
    place->page->show();
    window_->addDockWidget(Qt::LeftDockWidgetArea, place->dock);
    place->dock->show();
    window_->resizeDocks({place->dock}, {width() / 2}, Qt::Horizontal);
}

QStringList PanelTabs::docked_names() const {
    QStringList docked;
    for (const Place& place : places_) {
        if (place.dock != nullptr) {
            docked << place.name;
        }
    }
    return docked;
}

void PanelTabs::gather() {
    for (Place& place : places_) {
        if (place.dock != nullptr) {
            move_to_tabs(place);
        }
    }
}

bool PanelTabs::eventFilter(QObject* watched, QEvent* event) {
    const auto place = std::ranges::find(places_, watched, &Place::dock);
    if (event->type() == QEvent::Close && place != places_.end()) {
        move_to_tabs(*place);
    }
    return QTabWidget::eventFilter(watched, event);
}

void PanelTabs::move_to_tabs(Place& place) {
    const auto before = std::ranges::count(std::span(places_.data(), &place), nullptr, &Place::dock);
    insertTab(static_cast<int>(before), place.page, place.title);
    window_->removeDockWidget(place.dock);
    std::exchange(place.dock, nullptr)->deleteLater();
}

} // namespace vernier::workbench
