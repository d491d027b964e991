#include "views/precision/type_map.h"

#include "engine/core/units.h"
#include "views/colors.h"
#include "views/qt_string.h"
#include "views/widgets.h"
#include "views/words.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QTableView>

namespace vernier::views {
namespace {

/// A product has no pin, so it gets the last rule, for its module alone.
void set_product(Policy& policy, const Site& site, std::optional<DType> dtype) {
    Rule rule{.module = site.place.module, .op = std::string(site.place.kind)};
    const auto same = std::ranges::find(policy.rules, rule.conditions(), &Rule::conditions);
    if (!dtype && (same == policy.rules.end() || !same->choices.contains(site.aspect))) {
        return;
    }
    if (same != policy.rules.end()) {
        rule = *same;
        policy.rules.erase(same);
    }
    rule.choices.erase(site.aspect);
    if (dtype) {
        rule.choices[site.aspect] = *dtype;
    }
    if (!rule.choices.empty()) {
        policy.rules.push_back(rule);
    }
}

} // namespace

TypeMap::TypeMap(PolicyDocument& document, Focus& focus, QWidget* parent)
    : QWidget(parent),
      document_(&document),
      focus_(&focus),
      model_(new TypeMapModel(this)),
      aspects_(new Choice),
      table_(new QTableView),
      detail_(plain_label()) {
    aspects_->setObjectName("aspects");
    aspects_->setAccessibleName(tr("What the map shows"));
    for (const Aspect each : all_aspects) {
        aspects_->addItem(label_of(each));
    }
    auto* row = new QHBoxLayout;
    row->addWidget(aspects_);
    row->addStretch();
    for (const DType dtype : {DType::F32, DType::TF32, DType::BF16, DType::F16, DType::E4M3, DType::E5M2}) {
        QPushButton* button = type_buttons_[dtype] =
            add_button(*row, "set_" + qt(name_of(dtype)), {}, [=, this] { assign(dtype); });
        button->setIcon(swatch(color_of(dtype)));
        button->setToolTip(tr("Give the selection this type"));
    }
    blocks_ = add_button(*row, "set_blocks", tr("Blocks"), [] {});
    blocks_->setToolTip(tr("Hold the selected frozen matrices in four to eight bits"));
    blocks_->setMenu(new QMenu(blocks_));
    for (const DType dtype : block_dtypes) {
        blocks_->menu()->addAction(swatch(color_of(dtype)), qt(name_of(dtype)), this, [=, this] { assign(dtype); });
    }
    auto* below = new QHBoxLayout;
    below->addWidget(detail_, 1);
    unpin_ = add_button(*below, "unpin", tr("Unpin"), [this] { assign(std::nullopt); });
    unpin_all_ = add_button(*below, "unpin_all", {}, [this] {
        document_->edit(tr("removing every pin"), [](Policy& policy) { policy.pins.clear(); });
    });

    table_->setObjectName("type_map");
    table_->setAccessibleName(tr("Types by tensor and layer"));
    table_->setModel(model_);
    table_->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("e4m3") + 16);
    compact_rows(*table_);
    detail_->setObjectName("why");
    detail_->setFixedHeight(2 * fontMetrics().lineSpacing());
    detail_->setAlignment(Qt::AlignTop);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(row);
    layout->addWidget(table_, 1);
    layout->addLayout(below);
    connect(aspects_, &QComboBox::currentIndexChanged, this, &TypeMap::refresh);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &TypeMap::show_selection);
    connect(document_, &PolicyDocument::changed, this, &TypeMap::show_selection);
    connect(focus_, &Focus::picked, this, &TypeMap::select_pick);
    when_chosen(*table_, [this](const QModelIndex& index) {
        if (const Decision* decision = model_->decision_at(index)) {
            const Site& site = decision->site;
            if (is_storage(site.aspect)) {
                focus_->pick_tensor(site.name, site.place.module);
            } else {
                focus_->pick_module(site.place.module);
            }
        }
    });
    refresh();
}

void TypeMap::set_plan(PlanPtr plan) {
    plan_ = std::move(plan);
    refresh();
}

Aspect TypeMap::aspect() const {
    return all_aspects.at(aspects_->currentIndex());
}

void TypeMap::refresh() {
    model_->show(plan_, aspect());
    const std::vector<DType> types = types_for(aspect());
    for (const auto& [dtype, button] : type_buttons_) {
        button->setText(qt(name_of(dtype, aspect())));
        button->setVisible(std::ranges::count(types, dtype) > 0);
    }
    blocks_->setVisible(aspect() == Aspect::Parameters);
    show_selection();
}

/// A selection that the user is making here may be larger than the pick, and stays.
void TypeMap::select_pick() {
    const Pick& pick = focus_->pick();
    if (table_->hasFocus() || !plan_) {
        return;
    }
    if (const Decision* decision = plan_->decisions.of(pick.tensor)) {
        aspects_->setCurrentIndex(static_cast<int>(decision->site.aspect));
    }
    const QItemSelection cells = model_->cells_of(pick);
    table_->selectionModel()->select(cells, QItemSelectionModel::ClearAndSelect);
    if (!cells.isEmpty()) {
        table_->scrollTo(cells.front().topLeft(), QAbstractItemView::PositionAtCenter);
    }
}

std::vector<Site> TypeMap::selected_sites() const {
    std::vector<Site> sites;
    for (const QModelIndex& index : table_->selectionModel()->selectedIndexes()) {
        if (const Decision* decision = model_->decision_at(index);
            decision != nullptr && decision->source != Decision::Source::Fixed) {
            sites.push_back(decision->site);
        }
    }
    return sites;
}

void TypeMap::show_selection() {
    const bool can_assign = !selected_sites().empty();
    for (const auto& [dtype, button] : type_buttons_) {
        button->setEnabled(can_assign);
    }
    blocks_->setEnabled(can_assign);
    unpin_->setEnabled(can_assign);
    const std::size_t pins = document_->policy().pins.size();
    unpin_all_->setEnabled(pins > 0);
    unpin_all_->setText(pins > 0 ? tr("Unpin all %1").arg(pins) : tr("No pins"));

    const QModelIndexList selected = table_->selectionModel()->selectedIndexes();
    const Decision* first = selected.isEmpty() ? nullptr : model_->decision_at(selected.front());
    if (first == nullptr) {
        detail_->setText(plan_ ? tr("Select cells, rows or layers, and press a type. Pinned tensors are underlined, "
                                    "and those that no policy can change are in italics.")
                               : tr("There is no plan to show. Open a model, or undo an edit that was refused."));
        return;
    }
    const QString size =
        is_storage(aspect()) ? qt(to_string(first->shape) + ", " + format_bytes(first->bytes())) : QString();
    detail_->setText(
        QStringLiteral("%1  %2\n%3. %4").arg(qt(first->site.name), size, qt(first->type_name()), Words::of(*first)));
}

void TypeMap::assign(std::optional<DType> dtype) {
    document_->edit(tr("changing the selection's type"), [&](Policy& policy) {
        for (const Site& site : selected_sites()) {
            if (!is_storage(site.aspect)) {
                set_product(policy, site, dtype);
            } else if (dtype) {
                policy.pins[site.name] = *dtype;
            } else {
                policy.pins.erase(site.name);
            }
        }
    });
}

} // namespace vernier::views
