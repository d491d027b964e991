#include "views/data/data_columns.h"

#include "views/document/document.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/widgets.h"

#include <QFormLayout>

#include <algorithm>

namespace vernier::views {

DataColumns::DataColumns(Document& document)
    : QGroupBox(tr("Columns")), document_(&document), form_(new QFormLayout(this)), shapes_(new Choice) {
    form_->setContentsMargins(0, space::tight, 0, 0);
    // In the order of record_shapes(), after which come turns that are made of columns.
    shapes_->addItems({tr("Token ids"), tr("Chosen and rejected"), tr("Messages"), tr("ShareGPT conversation"),
                       tr("Instruction and output"), tr("Prompt and completion"), tr("Text"),
                       tr("Question and answer")});
    shapes_->setObjectName("record_shape");
    shapes_->setAccessibleName(tr("Kind of record"));
    shapes_->setPlaceholderText(tr("Choose…"));
    connect(shapes_, &QComboBox::activated, this, &DataColumns::choose_shape);
    auto* top = new QHBoxLayout;
    top->addWidget(shapes_, 1);
    add_button(*top, "detect_columns", tr("Detect"),
               [this] { document_->options.edit({{"columns", {}}, {"user", {}}, {"assistant", {}}}, tr("Columns")); });
    form_->addRow(tr("Kind of record"), top);

    using enum Part;
    for (const Part part : {InputIds,          Labels,   AttentionMask, AssistantMasks, CompletionMask, Chosen,
                            Rejected,          Messages, Conversations, Instruction,    Input,          Output,
                            History,           Prompt,   Completion,    Text,           System,         Tools,
                            TemplateVariables, Label}) {
        auto* choice = new Choice;
        choice->setObjectName("part_" + qt(name_of(part)));
        choice->setAccessibleName(tr("The column for %1").arg(qt(name_of(part))));
        choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        connect(choice, &QComboBox::activated, this, &DataColumns::announce);
        form_->addRow(qt(name_of(part)), choice);
        parts_[part] = choice;
    }
    add_turns();
    show_layout({});
}

/// They can be typed in, for a turn that is made of several columns.
void DataColumns::add_turns() {
    const QStringList labels{tr("Question"), tr("Answer")};
    for (const int turn : {0, 1}) {
        QComboBox* choice = turns_.at(turn) = new Choice;
        choice->setObjectName(turn == 0 ? "turn_user" : "turn_assistant");
        choice->setToolTip(option_tip(turn == 0 ? "user" : "assistant"));
        choice->setEditable(true);
        choice->setInsertPolicy(QComboBox::NoInsert);
        choice->setCompleter(nullptr);
        choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        choice->lineEdit()->setPlaceholderText(tr("Choose a column"));
        connect(choice, &QComboBox::activated, this, &DataColumns::announce_turns);
        connect(choice->lineEdit(), &QLineEdit::editingFinished, this, &DataColumns::announce_turns);
        form_->addRow(labels[turn], choice);
    }
}

void DataColumns::show_turns(bool are_made) {
    const OptionsDocument::Texts proposed = document_->data->proposed_turns();
    for (const auto& [choice, key] : {std::pair{turns_[0], "user"}, {turns_[1], "assistant"}}) {
        choice->clear();
        for (const std::string& column : columns_) {
            choice->addItem('{' + qt(column) + '}');
        }
        choice->setCurrentIndex(-1);
        choice->setEditText(proposed.contains(key) ? proposed.at(key) : document_->options.text(key));
        form_->setRowVisible(choice, are_made);
    }
}

void DataColumns::announce_turns() {
    // The start of a column's name stands for the column.
    const auto turn_of = [](const QComboBox& choice) {
        const QString typed = choice.currentText();
        const int column =
            typed.isEmpty() || typed.contains('{') ? -1 : choice.findText('{' + typed, Qt::MatchStartsWith);
        return column < 0 ? typed : choice.itemText(column);
    };
    const QString user = turn_of(*turns_[0]);
    const QString assistant = turn_of(*turns_[1]);
    if (!user.isEmpty() && !assistant.isEmpty()) {
        document_->options.edit({{"user", user}, {"assistant", assistant}, {"columns", {}}}, tr("Columns"));
    }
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
    const bool makes_turns = document_->options.is_set("user") || (found == nullptr && !columns_.empty());
    const auto known = found != nullptr ? static_cast<int>(found - record_shapes().data()) : -1;
    shapes_->setCurrentIndex(makes_turns ? shapes_->count() - 1 : known);
    show_turns(makes_turns);
    show_parts(layout.mapping.columns);
    setEnabled(layout.kind != Layout::Kind::Text);
}

const RecordShape* DataColumns::shape() const {
    const int index = shapes_->currentIndex();
    return index < 0 || index >= std::ssize(record_shapes()) ? nullptr : &record_shapes()[index];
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
    show_turns(shape() == nullptr);
    if (shape() == nullptr) {
        return show_parts({});
    }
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
    document_->options.edit({{"columns", qt(to_string(chosen))}, {"user", {}}, {"assistant", {}}}, tr("Columns"));
}

} // namespace vernier::views
