#include "app/workbench/page_stack.h"

#include "engine/models/demos.h"
#include "views/chat/chat_page.h"
#include "views/compare/compare_panel.h"
#include "views/data/data_page.h"
#include "views/evaluate/evaluate_page.h"
#include "views/export/export_page.h"
#include "views/frame/guide.h"
#include "views/graph/graph_panel.h"
#include "views/memory/memory_panel.h"
#include "views/model/model_page.h"
#include "views/numerics/numerics_panel.h"
#include "views/parity/parity_panel.h"
#include "views/precision/precision_panel.h"
#include "views/roofline/roofline_panel.h"
#include "views/training/train_page.h"

#include <QDockWidget>
#include <QEvent>
#include <QMainWindow>
#include <QScrollArea>
#include <QSplitter>

namespace vernier::workbench {

using namespace views;

namespace {

/// In the order of Guide::pages().
std::vector<QWidget*> make_pages(Document& document) {
    std::vector<ModelPage::Demo> listed;
    for (const Demo& demo : demos()) {
        listed.push_back({demo.name, demo.description});
    }
    return {new ModelPage(document, listed), new DataPage(document),      new TrainPage(document),
            new EvaluatePage(document),      new ChatPage(document),      new ExportPage(document),
            new GraphPanel(document),        new MemoryPanel(document),   new PrecisionPanel(document),
            new NumericsPanel(document),     new RooflinePanel(document), new ComparePanel(document),
            new ParityPanel(document)};
}

/// A page scrolls, so that none keeps the window from being small. The splitter hides from the scroll area that wrapped
/// text has a height for each width, which would make it scroll long before it must.
QWidget* scrolled(QWidget* page) {
    auto* holder = new QSplitter;
    holder->addWidget(page);
    return scrolling(holder);
}

} // namespace

PageStack::PageStack(Document& document, QMainWindow& docks) : document_(&document), docks_(&docks) {
    const std::vector<QWidget*> widgets = make_pages(document);
    for (const Guide::Page& page : Guide::pages()) {
        QWidget* widget = widgets.at(places_.size());
        widget->setObjectName(page.name + " page");
        addWidget(places_.emplace_back(Place{page.name, page.title, scrolled(widget)}).page);
    }
    connect(&document.requests, &Requests::page, this, &PageStack::show_page);
    show_page(places_.front().name);
}

std::vector<PageStack::Place>::iterator PageStack::place_of(const QString& name) {
    return std::ranges::find(places_, Guide::page_named(name).value_or(Guide::Page{}).name, &Place::name);
}

void PageStack::show_page(const QString& name) {
    if (const auto place = place_of(name); place != places_.end() && place->dock != nullptr) {
        place->dock->raise();
    } else if (place != places_.end()) {
        setCurrentWidget(place->page);
    }
    document_->page.set(std::ranges::find(places_, currentWidget(), &Place::page)->name);
}

void PageStack::turn(int by) {
    const QWidget* next = widget((currentIndex() + by + count()) % count());
    show_page(std::ranges::find(places_, next, &Place::page)->name);
}

void PageStack::move_to_dock(const QString& name) {
    const auto place = place_of(name);
    if (place == places_.end() || place->dock != nullptr || count() == 1) {
        return;
    }
    removeWidget(place->page);
    place->dock = new QDockWidget(place->title, docks_);
    place->dock->setObjectName(place->name + " dock");
    place->dock->setWidget(place->page);
    place->dock->installEventFilter(this);
    place->page->show();
    docks_->addDockWidget(Qt::LeftDockWidgetArea, place->dock);
    place->dock->show();
    docks_->resizeDocks({place->dock}, {width() / 2}, Qt::Horizontal);
    show_page(name);
}

QStringList PageStack::docked_names() const {
    QStringList docked;
    for (const Place& place : places_) {
        if (place.dock != nullptr) {
            docked << place.name;
        }
    }
    return docked;
}

void PageStack::gather() {
    for (Place& place : places_) {
        if (place.dock != nullptr) {
            take_back(place);
        }
    }
}

bool PageStack::eventFilter(QObject* watched, QEvent* event) {
    const auto place = std::ranges::find(places_, watched, &Place::dock);
    if (event->type() == QEvent::Close && place != places_.end()) {
        take_back(*place);
    }
    return QStackedWidget::eventFilter(watched, event);
}

void PageStack::take_back(Place& place) {
    const auto before = std::ranges::count(std::span(places_.data(), &place), nullptr, &Place::dock);
    insertWidget(static_cast<int>(before), place.page);
    docks_->removeDockWidget(place.dock);
    std::exchange(place.dock, nullptr)->deleteLater();
}

} // namespace vernier::workbench
