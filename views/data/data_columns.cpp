#include "views/data/data_columns.h"

#include "views/qt_string.h"
#include "views/widgets.h"

#include <QFormLayout>

#include <algorithm>

namespace vernier::views {

DataColumns::DataColumns(QWidget* parent)
    : QGroupBox(tr("Columns"), parent), form_(new QFormLayout(this)), shapes_(new Choice) {
    // In the order of record_shapes().
    shapes_->addItems({tr("Token ids"), tr("Messages"), tr("ShareGPT conversation"), tr("Instruction and output"),
                       tr("Prompt and completion"), tr("Text")});
    shapes_->setObjectName("record_shape");
    shapes_->setAccessibleName(tr("Kind of record"));
    shapes_->setPlaceholderText(tr("Choose…"));
    connect(shapes_, &QComboBox::activated, this, &DataColumns::choose_shape);
    auto* top = new QHBoxLayout;
    top->addWidget(shapes_, 1);
    add_button(*top, "detect_columns", tr("By &name"), [this] { Q_EMIT changed({}); });
    form_->addRow(tr("Kind of record"), top);

    using enum Part;
    for (const Part part :
         {InputIds, Labels, AttentionMask, AssistantMasks, CompletionMask, Messages, Conversations, Instruction, Input,
          Output, History, Prompt, Completion, Text, System, Tools, TemplateVariables, Label}) {
        auto* choice = new Choice;
        choice->setObjectName("part_" + qt(name_of(part)));
        choice->setAccessibleName(tr("The column for %1").arg(qt(name_of(part))));
        choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        connect(choice, &QComboBox::activated, this, &DataColumns::announce);
        form_->addRow(qt(name_of(part)), choice);
        parts_[part] = choice;
    }
    show_layout({});
}

void DataColumns::show_layout(const Layout& layout) {
    columns_ = layout.columns;
    for (const auto& [part, choice] : parts_) {
        choice->clear();
        choice->addItem(tr("(none)"));
        for (const std::string& column : columns_) {
            choice->addItem(qt(column));
        }
    }
    const RecordShape* found = layout.mapping.shape;
    shapes_->setCurrentIndex(found != nullptr ? static_cast<int>(found - record_shapes().data()) : -1);
    show_parts(layout.mapping.columns);
    setEnabled(layout.kind != Layout::Kind::Text);
}

const RecordShape* DataColumns::shape() const {
    return shapes_->currentIndex() < 0 ? nullptr : &record_shapes()[shapes_->currentIndex()];
}

void DataColumns::show_parts(const Columns& chosen) {
    const std::vector<Part> shown = shape() != nullptr ? shape()->parts() : std::vector<Part>{};
    for (const auto& [part, choice] : parts_) {
        const auto column =
            std::ranges::find(columns_, find_column(columns_, chosen.contains(part) ? chosen.at(part) : ""));
        choice->setCurrentIndex(column == columns_.end() ? 0 : static_cast<int>(column - columns_.begin()) + 1);
        form_->setRowVisible(choice, std::ranges::count(shown, part) > 0);
    }
}

void DataColumns::choose_shape() {
    Columns by_name;
    for (const Part part : shape()->parts()) {
        by_name[part] = part == Part::Label ? "" : name_of(part);
    }
    show_parts(by_name);
    announce();
}

void DataColumns::announce() {
    Columns chosen;
    for (const Part part : shape()->parts()) {
        if (const int index = parts_.at(part)->currentIndex(); index > 0) {
            chosen[part] = columns_[index - 1];
        } else if (std::ranges::count(shape()->required, part) > 0) {
            return;
        } else if (find_column(columns_, name_of(part))) {
            chosen[part] = ""; // Or it would be found by its name.
        }
    }
    Q_EMIT changed(qt(to_string(chosen)));
}

} // namespace vernier::views
