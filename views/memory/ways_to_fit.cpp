#include "views/memory/ways_to_fit.h"

#include "engine/core/units.h"
#include "views/document/document.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/widgets.h"
#include "views/words.h"

#include <QGridLayout>
#include <QPushButton>

namespace vernier::views {

WaysToFit::WaysToFit(Document& document) : document_(&document), grid_(new QGridLayout(this)) {
    setProperty("role", "card");
    grid_->setContentsMargins(space::wide, space::usual, space::usual, space::usual);
    grid_->setHorizontalSpacing(2 * space::wide);
    grid_->setVerticalSpacing(0);
    grid_->setColumnStretch(0, 1);
    document.ways.watch(this, &WaysToFit::show_ways);
    document.can.watch(this, [this] { setEnabled(document_->can->edit); });
}

QString WaysToFit::title_of(const Suggestion& suggestion) {
    const std::map<std::string, QString> phrases{{"lora", tr("LoRA of rank %1")},
                                                 {"frozen_dtype", tr("frozen weights in %1")},
                                                 {"optimizer", tr("the optimizer %1")},
                                                 {"policy", tr("the policy %1")},
                                                 {"seq", tr("rows of at most %1 tokens")}};
    QStringList parts;
    for (const auto& [key, value] : suggestion.changes) {
        parts.insert(key == "lora" ? 0 : parts.size(), phrases.at(key).arg(qt(value)));
    }
    return parts.join(", ");
}

void WaysToFit::show_ways() {
    for (QWidget* cell : findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        cell->setParent(nullptr);
        cell->deleteLater(); // It may be the button that is being pressed.
    }
    const std::vector<WayToFit> ways = document_->ways->value_or(std::vector<WayToFit>{});
    setHidden(ways.empty());
    const QStringList titles{tr("It would fit with"), tr("Memory"), tr("Time for a token")};
    for (int column = 0; column < titles.size(); ++column) {
        QLabel* title = plain_label(titles[column], "caption");
        title->setWordWrap(false);
        grid_->addWidget(title, 0, column);
    }
    for (int row = 0; const WayToFit& way : ways) {
        add_way(way, ++row);
    }
}

void WaysToFit::add_way(const WayToFit& way, int row) {
    const QString title = title_of(way.suggestion);
    const QStringList cells{title, Words::predicted(qt(format_bytes(way.suggestion.needed_bytes))),
                            Words::predicted(QString::number(way.relative_time, 'f', 1) + " ×")};
    for (int column = 0; column < cells.size(); ++column) {
        grid_->addWidget(new QLabel(cells[column]), row, column);
    }
    OptionsDocument::Texts changes;
    for (const auto& [key, value] : way.suggestion.changes) {
        changes[key] = qt(value);
    }
    auto* apply = new QPushButton(tr("Apply"));
    apply->setObjectName("apply " + qt(way.suggestion.flags));
    apply->setProperty("role", "link");
    connect(apply, &QPushButton::clicked, this, [this, changes, title] { document_->options.edit(changes, title); });
    grid_->addWidget(apply, row, static_cast<int>(cells.size()));
}

} // namespace vernier::views
