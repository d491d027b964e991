#include "views/training/options_form.h"

#include "views/document/document.h"
#include "views/option_field.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/widgets.h"

#include <QButtonGroup>
#include <QFormLayout>
#include <QGroupBox>
#include <QPushButton>

namespace vernier::views {
namespace {

enum Method : std::uint8_t { Lora, FourBits, AllWeights };

Method method_of(const OptionsDocument& options) {
    if (!options.is_set("lora") && !options.is_set("adapter")) {
        return AllWeights;
    }
    return options.text("frozen_dtype").startsWith("q4") ? FourBits : Lora;
}

OptionsDocument::Texts changes_for(Method method, const OptionsDocument& options) {
    OptionsDocument::Texts changes{{"frozen_dtype", method == FourBits ? "q4_k" : ""}};
    if (method == AllWeights) {
        for (const char* key :
             {"lora", "lora_alpha", "lora_dropout", "lora_targets", "dora", "modules_to_save", "adapter"}) {
            changes[key] = {};
        }
    } else if (method_of(options) == AllWeights) {
        changes["lora"] = usual_rank;
    }
    return changes;
}

QFormLayout* make_form(QWidget* parent) {
    auto* form = new QFormLayout(parent);
    form->setContentsMargins(0, space::tight, 0, space::tight);
    form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    form->setRowWrapPolicy(QFormLayout::WrapLongRows);
    return form;
}

} // namespace

OptionsForm::OptionsForm(Document& document)
    : document_(&document), search_(new QLineEdit), problem_(named_label("problem", "error")) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, space::tight, 0);
    layout->addWidget(note_ = make_problem_note());
    layout->addLayout(make_methods());
    QFormLayout* first = make_form(nullptr);
    layout->addLayout(first);
    auto* race = new QPushButton(tr("Search"));
    race->setObjectName("race");
    race->setToolTip(tr("Race short runs with these options, and take the best learning rate."));
    connect(race, &QPushButton::clicked, &document.requests, &Requests::race);
    add_row(*first, "data", OptionField::make(document, "data"), make_browse_button("data"));
    add_row(*first, "objective", OptionField::make(document, "objective"));
    add_row(*first, "epochs", OptionField::make(document, "epochs"));
    add_row(*first, "lr", OptionField::make(document, "lr"), race);
    add_row(*first, "batch", OptionField::make(document, "batch"));
    add_row(*first, "budget", OptionField::make(document, "budget"));
    layout->addLayout(make_fold());
    add_groups();
    layout->addStretch();

    document.can.watch(this, [this, race] {
        setEnabled(document_->can->edit);
        race->setEnabled(document_->can->start);
    });
    document.problem.watch(this, &OptionsForm::show_problem);
    connect(&document.options, &OptionsDocument::changed, this, &OptionsForm::show_rows);
}

QLayout* OptionsForm::make_methods() {
    const QStringList names{"method_lora", "method_four_bits", "method_all"};
    const QStringList titles{tr("LoRA"), tr("4-bit LoRA"), tr("All weights")};
    const QStringList meanings{
        tr("Trains small adapters beside the model. That is quick, and needs little memory."),
        tr("Trains adapters beside a model that is held in four bits. That needs the least memory."),
        tr("Trains the whole model. That needs several times the memory of LoRA.")};
    auto* group = new QButtonGroup(this);
    auto* row = new QHBoxLayout;
    row->setSpacing(space::tight);
    for (const Method method : {Lora, FourBits, AllWeights}) {
        QPushButton* button = add_button(*row, names[method], titles[method], [this, method] {
            document_->options.edit(changes_for(method, document_->options), tr("Method"));
        });
        button->setCheckable(true);
        button->setToolTip(meanings[method]);
        group->addButton(button, method);
    }
    QLabel* meaning = plain_label({}, "caption");
    const auto show = [=, this] {
        group->button(method_of(document_->options))->setChecked(true);
        meaning->setText(meanings[group->checkedId()]);
    };
    connect(&document_->options, &OptionsDocument::changed, this, show);
    show();
    auto* column = new QVBoxLayout;
    column->addWidget(plain_label(tr("Method"), "strong"));
    column->addLayout(row);
    column->addWidget(meaning);
    return column;
}

QLayout* OptionsForm::make_fold() {
    auto* row = new QHBoxLayout;
    more_ = add_button(*row, "more_options", {}, [this] { show_rows(); });
    more_->setCheckable(true);
    more_->setProperty("role", "link");
    search_->setObjectName("search_options");
    search_->setPlaceholderText(tr("Find an option"));
    search_->setAccessibleName(search_->placeholderText());
    connect(search_, &QLineEdit::textChanged, this, &OptionsForm::show_rows);
    row->addWidget(search_, 1);
    return row;
}

QWidget* OptionsForm::make_problem_note() {
    auto* note = new QWidget;
    auto* layout = new QVBoxLayout(note);
    layout->setContentsMargins({});
    layout->setSpacing(space::tight);
    layout->addWidget(problem_);
    mend_ = add_button(*layout, "mend", {}, [this] {
        if (const Problem problem = document_->problem->value_or(Problem{}); problem.edits.empty()) {
            Q_EMIT document_->requests.page("data");
        } else {
            document_->options.edit(problem.edits, problem.remedy);
        }
    });
    layout->setAlignment(mend_, Qt::AlignLeft);
    return note;
}

void OptionsForm::add_groups() {
    for (auto [title, labels] : OptionsDocument::groups()) {
        auto* group = new QGroupBox(title);
        QFormLayout* form = make_form(group);
        std::erase_if(labels, [this](const auto& label) { return rows_.contains(label.first); });
        for (const auto& [key, label] : labels) {
            if (key == "loss_scale") {
                add_row(*form, "policy", make_preset_box(document_->policy));
                rows_.at("policy").words = title + OptionsDocument::label_of("policy") + option_tip("policy");
            }
            const bool is_path = OptionsDocument::names_file(key) || OptionsDocument::names_folder(key);
            add_row(*form, key, OptionField::make(*document_, key), is_path ? make_browse_button(key) : nullptr);
            rows_.at(key).words = QStringList{title, label, option_tip(key)}.join('\n');
        }
        layout()->addWidget(group);
    }
}

void OptionsForm::add_row(QFormLayout& form, const std::string& key, QWidget* field, QWidget* button) {
    auto* line = new QHBoxLayout;
    line->setSpacing(space::tight);
    line->addWidget(field, 1);
    if (button != nullptr) {
        line->addWidget(button);
    }
    auto* holder = new QWidget;
    auto* column = new QVBoxLayout(holder);
    column->setContentsMargins({});
    column->setSpacing(space::tight);
    column->addLayout(line);
    form.addRow(OptionsDocument::label_of(key), holder);
    rows_.emplace(key, Row{&form, holder});
}

QWidget* OptionsForm::make_browse_button(const std::string& key) {
    auto* button = new QPushButton(QStringLiteral("…"));
    button->setAccessibleName(tr("Browse"));
    connect(button, &QPushButton::clicked, this, [this, key] { OptionField::browse(*document_, key, *this); });
    return button;
}

/// Folded, it still shows the options that are set, and the one with a problem.
void OptionsForm::show_rows() {
    const QString wanted = search_->text().trimmed();
    const std::string culprit = document_->problem->value_or(Problem{}).key;
    std::map<QWidget*, bool> groups;
    for (const auto& [key, row] : rows_) {
        if (!row.words.isEmpty()) {
            const bool stays =
                more_->isChecked() || document_->options.is_set(key) || row.holder->isAncestorOf(focusWidget());
            const bool is_shown =
                key == culprit || (wanted.isEmpty() ? stays : row.words.contains(wanted, Qt::CaseInsensitive));
            row.form->setRowVisible(row.holder, is_shown);
            groups[row.form->parentWidget()] |= is_shown;
        }
    }
    for (const auto& [group, has_rows] : groups) {
        group->setVisible(has_rows);
    }
    more_->setText(more_->isChecked() ? tr("Fewer options") : tr("All options"));
}

void OptionsForm::show_problem() {
    const Problem problem = document_->problem->value_or(Problem{});
    if (rows_.contains(problem.key)) {
        rows_.at(problem.key).holder->layout()->addWidget(note_);
    } else {
        qobject_cast<QBoxLayout*>(layout())->insertWidget(0, note_);
    }
    problem_->setText(problem.text);
    mend_->setText(problem.remedy);
    mend_->setAccessibleName(tr("Mend it"));
    mend_->setHidden(problem.remedy.isEmpty());
    note_->setHidden(problem.text.isEmpty());
    show_rows();
}

} // namespace vernier::views
