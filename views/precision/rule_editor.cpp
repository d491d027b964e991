#include "views/precision/rule_editor.h"

#include "engine/formats/policy_file.h"
#include "views/precision/rule_model.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTableView>

namespace vernier::views {
namespace {

/// Edits a cell that has choices with a list of them, and takes a choice as soon as it is made.
class ChoiceDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& option,
                          const QModelIndex& index) const override {
        const QStringList choices = index.data(RuleModel::choices_role).toStringList();
        if (choices.isEmpty()) {
            return QStyledItemDelegate::createEditor(parent, option, index);
        }
        auto* box = new QComboBox(parent);
        box->addItems(choices);
        auto* self = const_cast<ChoiceDelegate*>(this); // Signals are not const.
        connect(box, &QComboBox::activated, self, [self, box] {
            Q_EMIT self->commitData(box);
            Q_EMIT self->closeEditor(box);
        });
        return box;
    }
};

} // namespace

RuleEditor::RuleEditor(PolicyDocument& document, Focus& focus, QWidget* parent)
    : QWidget(parent), document_(&document), table_(new QTableView) {
    auto* model = new RuleModel(document, this);
    connect(model, &RuleModel::refused, this, &RuleEditor::failed);
    connect(&focus, &Focus::changed, model, [model, &focus] { model->mark(focus.plan().get(), focus.pick()); });
    table_->setObjectName("rules");
    table_->setAccessibleName(tr("Rules"));
    table_->setModel(model);
    table_->setItemDelegate(new ChoiceDelegate(this));
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setEditTriggers(table_->editTriggers() | QAbstractItemView::SelectedClicked);
    table_->setTextElideMode(Qt::ElideLeft);
    table_->setWordWrap(false);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setSectionResizeMode(RuleModel::Module, QHeaderView::Stretch);
    table_->horizontalHeader()->setMinimumSectionSize(4 * fontMetrics().height());
    compact_rows(*table_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(table_, 1);
    layout->addLayout(make_rule_row());
}

QWidget* RuleEditor::make_policy_bar() {
    auto* bar = new QWidget;
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins({});
    row->addWidget(new QLabel(tr("Policy")));
    QComboBox* presets = make_preset_box(*document_);
    presets->setObjectName("presets");
    row->addWidget(presets);
    const QString filter = tr("Policies (*.json)");
    add_button(*row, "load", tr("Load…"),
               [=, this] { load(QFileDialog::getOpenFileName(this, tr("Load a policy"), {}, filter)); });
    add_button(*row, "save", tr("Save…"),
               [=, this] { save(QFileDialog::getSaveFileName(this, tr("Save the policy"), "policy.json", filter)); });

    row->addStretch();
    add_builder(*row);
    return bar;
}

void RuleEditor::add_builder(QBoxLayout& row) {
    enum Masters : std::uint8_t { Kept, Cast, None };
    auto* masters = new Choice;
    masters->setObjectName("masters");
    masters->setAccessibleName(tr("Master weights"));
    masters->addItems(
        {tr("fp32 masters, low-precision copies kept"), tr("fp32 masters, cast as read"), tr("no masters")});
    auto* stochastic = new QCheckBox(tr("Stochastic rounding"));
    auto* scaling = new QCheckBox(tr("Loss scaling"));
    for (QWidget* widget : std::initializer_list<QWidget*>{masters, stochastic, scaling}) {
        row.addWidget(widget);
    }

    connect(masters, &QComboBox::activated, this, [this](int chosen) {
        document_->edit(tr("changing the masters"), [=](Policy& policy) {
            policy.masters = chosen != None;
            policy.keeps_low_precision_copies = chosen != Cast;
        });
    });
    connect(stochastic, &QCheckBox::clicked, this, [this](bool on) {
        document_->edit(tr("changing the rounding"), [=](Policy& policy) { policy.stochastic = on; });
    });
    connect(scaling, &QCheckBox::clicked, this, [this](bool on) {
        document_->edit(tr("changing the loss scaling"), [=](Policy& policy) {
            policy.loss_scaling = on ? std::optional(ops::LossScaling{}) : std::nullopt;
        });
    });
    const auto show = [=, this] {
        const Policy& policy = document_->policy();
        const Masters kept = policy.keeps_low_precision_copies ? Kept : Cast;
        masters->setCurrentIndex(policy.masters ? kept : None);
        stochastic->setChecked(policy.stochastic);
        scaling->setChecked(policy.loss_scaling.has_value());
    };
    connect(document_, &PolicyDocument::changed, this, show);
    show();
}

QLayout* RuleEditor::make_rule_row() {
    auto* row = new QHBoxLayout;
    add_button(*row, "add_rule", tr("Add a rule"), [this] { add_rule(); });
    const std::array buttons{add_button(*row, "remove_rule", tr("Remove"), [this] { remove_rule(); }),
                             add_button(*row, "rule_up", tr("Up"), [this] { move_rule(-1); }),
                             add_button(*row, "rule_down", tr("Down"), [this] { move_rule(1); })};
    const auto enable = [=, this] {
        for (QPushButton* button : buttons) {
            button->setEnabled(current_rule() >= 0);
        }
    };
    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this, enable);
    connect(table_->model(), &QAbstractItemModel::modelReset, this, enable);
    enable();
    row->addWidget(
        plain_label(tr("Double-click a cell to edit it. The last rule that matches wins, and a pin wins over all."),
                    "note"),
        1);
    return row;
}

int RuleEditor::current_rule() const {
    return std::max(table_->currentIndex().row() - 1, -1);
}

void RuleEditor::add_rule() {
    document_->edit(tr("adding a rule"), [](Policy& policy) {
        policy.rules.push_back(
            {.op = "norm", .choices = {{Aspect::Parameters, DType::F32}, {Aspect::Activations, DType::F32}}});
    });
    table_->setCurrentIndex(table_->model()->index(table_->model()->rowCount() - 1, RuleModel::Op));
    table_->setFocus();
}

void RuleEditor::remove_rule() {
    document_->edit(tr("removing a rule"),
                    [rule = current_rule()](Policy& policy) { policy.rules.erase(policy.rules.begin() + rule); });
}

void RuleEditor::move_rule(int by) {
    const int from = current_rule();
    if (from + by < 0 || from + by >= std::ssize(document_->policy().rules)) {
        return;
    }
    document_->edit(tr("moving a rule"),
                    [=](Policy& policy) { std::swap(policy.rules[from], policy.rules[from + by]); });
    table_->setCurrentIndex(table_->currentIndex().siblingAtRow(from + by + 1));
}

void RuleEditor::load(const QString& path) {
    try {
        if (!path.isEmpty()) {
            document_->replace(load_policy(path.toStdString()), tr("loading a policy"));
        }
    } catch (const Error& error) {
        Q_EMIT failed(qt(error.what()));
    }
}

void RuleEditor::save(const QString& path) {
    try {
        if (!path.isEmpty()) {
            save_policy((QFileInfo(path).suffix().isEmpty() ? path + ".json" : path).toStdString(),
                        document_->policy());
        }
    } catch (const Error& error) {
        Q_EMIT failed(qt(error.what()));
    }
}

} // namespace vernier::views
