#include "views/numerics/numerics_panel.h"

#include "engine/results/events.h"
#include "views/document/document.h"
#include "views/numerics/histogram_plot.h"
#include "views/numerics/numerics_model.h"
#include "views/numerics/scale_plot.h"
#include "views/qt_string.h"
#include "views/widgets.h"
#include "views/words.h"

namespace vernier::views {
namespace {

constexpr std::array other_limits{DType::BF16, DType::F16, DType::E4M3, DType::E5M2};

QSplitter* side_by_side(QWidget* left, QWidget* right) {
    return split(Qt::Horizontal, left, right, {7600, 4200});
}

} // namespace

NumericsPanel::NumericsPanel(Document& document)
    : document_(&document),
      focus_(&document.focus),
      scale_(new ScalePlot),
      heading_(named_label("numerics_heading", "heading")),
      diagnosis_(plain_label()),
      steps_(new Choice),
      limits_(new Choice),
      model_(new NumericsModel(this)),
      sorted_(new QSortFilterProxyModel(this)),
      table_(new QTableView),
      selected_(plain_label()),
      histogram_(new HistogramPlot) {
    QSplitter* upper = side_by_side(make_diagnosis(), scale_);
    QSplitter* lower = side_by_side(make_table(), make_histogram());
    QVBoxLayout* layout = page_layout(*this);
    layout->addWidget(heading_);
    layout->addWidget(split(Qt::Vertical, upper, lower, {2000, 3900}), 1);
    connect(&document.policy, &PolicyDocument::changed, this, &NumericsPanel::update_fix_button);
    connect(&document, &Document::log_cleared, scale_, &ScalePlot::clear);
    connect(&document, &Document::logged, this, [this](const std::vector<RunEvent>& events) {
        for (const RunEvent& event : events) {
            if (const auto* step = std::get_if<StepEvent>(&event)) {
                scale_->add(*step);
            } else if (const auto* found = std::get_if<NonFiniteEvent>(&event)) {
                show_conclusion();
                focus_->pick_tensor(found->tensor);
                select(qt(found->tensor));
            }
        }
    });
    document.numerics.watch(this, &NumericsPanel::list_records);
    document.can.watch(this, &NumericsPanel::show_conclusion);
}

QWidget* NumericsPanel::make_diagnosis() {
    diagnosis_->setObjectName("diagnosis");
    diagnosis_->setAlignment(Qt::AlignTop);
    auto* holder = new QWidget;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins({});
    layout->addWidget(scrolling(diagnosis_), 1);
    apply_fix_ = add_button(*layout, "apply_fix", {}, [this] {
        const std::optional<Policy> fix = document_->progress->diagnosis.value_or(NonFiniteEvent{}).fix;
        document_->policy.replace(fix.value_or(document_->policy.policy()), tr("the fix"));
    });
    layout->setAlignment(apply_fix_, Qt::AlignLeft);
    return holder;
}

QWidget* NumericsPanel::make_table() {
    sorted_->setSourceModel(model_);
    sorted_->setSortRole(NumericsModel::sort_role);
    set_up_list(*table_, "tensors", tr("Tensors"));
    table_->setModel(sorted_);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setTextElideMode(Qt::ElideLeft); // All names begin alike.
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setResizeContentsPrecision(0); // Only the rows in sight, of what may be thousands.
    table_->horizontalHeader()->setSectionResizeMode(NumericsModel::Name, QHeaderView::Interactive);
    table_->setColumnWidth(NumericsModel::Name, 18 * fontMetrics().height());
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->horizontalHeader()->setSortIndicatorClearable(true);
    table_->sortByColumn(-1, Qt::AscendingOrder);
    table_->setSortingEnabled(true);

    steps_->setAccessibleName(tr("Step"));
    steps_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    steps_->setPlaceholderText(tr("No step is probed"));
    auto* filter = new QLineEdit;
    filter->setPlaceholderText(tr("Filter by name"));
    filter->setAccessibleName(filter->placeholderText());
    connect(filter, &QLineEdit::textChanged, sorted_, &QSortFilterProxyModel::setFilterFixedString);
    connect(steps_, &QComboBox::currentIndexChanged, this, &NumericsPanel::show_record);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &NumericsPanel::show_histogram);
    connect(focus_, &Focus::picked, this, &NumericsPanel::select_pick);
    when_chosen(*table_, [this](const QModelIndex& index) {
        focus_->pick_tensor(model_->tensor(sorted_->mapToSource(index).row()).name);
    });
    return titled({steps_, filter}, table_);
}

QWidget* NumericsPanel::make_histogram() {
    selected_->setObjectName("selected_tensor");
    selected_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    limits_->setAccessibleName(tr("Limits"));
    limits_->addItem(tr("Its own limits"));
    for (const DType dtype : other_limits) {
        limits_->addItem(tr("Limits of %1").arg(qt(name_of(dtype))));
    }
    connect(limits_, &QComboBox::currentIndexChanged, this, &NumericsPanel::show_histogram);
    return titled({selected_, limits_}, histogram_);
}

/// A new one is shown, unless the user is looking at an earlier step.
void NumericsPanel::list_records() {
    const std::vector<NumericsRecord>& records = *document_->numerics;
    const bool following = steps_->currentIndex() == steps_->count() - 1;
    if (records.empty()) {
        steps_->clear();
        show_record();
    }
    while (steps_->count() < std::ssize(records)) {
        steps_->addItem(tr("Step %1").arg(records[steps_->count()].step));
    }
    if (following) {
        steps_->setCurrentIndex(steps_->count() - 1);
    }
}

const NumericsRecord* NumericsPanel::record() const {
    const int index = steps_->currentIndex();
    return index < 0 || index >= std::ssize(*document_->numerics) ? nullptr : &document_->numerics->at(index);
}

/// Empty if every tensor is sound.
QString NumericsPanel::describe_losses(const NumericsRecord& record) {
    const auto worst_by = [&](auto share) {
        const auto worst = std::ranges::max_element(record.tensors, {}, share);
        return worst == record.tensors.end() ? std::pair(QString(), 0.0) : std::pair(qt(worst->name), share(*worst));
    };
    QStringList sentences;
    if (const auto [name, share] =
            worst_by([](const TensorNumerics& each) { return each.share_rounded_away().value_or(0); });
        share > most_lost_updates) {
        sentences << tr("At step %1, %2 of the updates to %3 were too small to change it. That is harmless where the "
                        "learning rate or the gradient is near zero; otherwise, keep masters or round stochastically.")
                         .arg(QString::number(record.step), Words::percent(share), name);
    }
    if (const auto [name, share] =
            worst_by([](const TensorNumerics& each) { return each.share(each.losses.underflowed); });
        share > most_underflow) {
        sentences << tr("%1 of %2 became zero when it was stored. A wider type or a larger loss scale would keep it.")
                         .arg(Words::percent(share), name);
    }
    if (const auto broken = std::ranges::find(record.tensors, Health::Broken, health_of);
        broken != record.tensors.end()) {
        sentences << tr("%1 overflowed at step %2.").arg(qt(broken->name), QString::number(record.step));
    }
    return sentences.join("\n\n");
}

void NumericsPanel::show_conclusion() {
    const QString losses = record() != nullptr ? describe_losses(*record()) : QString();
    if (const std::optional<NonFiniteEvent>& found = document_->progress->diagnosis) {
        heading_->setText(tr("The run diverged at step %1.").arg(found->step));
        diagnosis_->setText(qt(describe(*found) + "\n\n" + found->advice));
    } else if (record() == nullptr) {
        heading_->setText(tr("No step is probed"));
        diagnosis_->setText(tr(
            "Train a model, or open a run. If it stops being finite, this names the first tensor and proposes a fix."));
    } else {
        heading_->setText(losses.isEmpty() ? tr("Every tensor is sound")
                                           : tr("The run is finite, but rounding loses something"));
        diagnosis_->setText(losses.isEmpty() ? tr("None overflows, and none loses much to rounding.") : losses);
    }
    update_fix_button();
}

void NumericsPanel::show_record() {
    const QString tensor = table_->currentIndex().siblingAtColumn(NumericsModel::Name).data().toString();
    const NumericsRecord* shown = record();
    model_->set_tensors(shown != nullptr ? shown->tensors : std::vector<TensorNumerics>{});
    for (int column = NumericsModel::Underflowed; column < NumericsModel::Columns; ++column) {
        table_->setColumnHidden(column, model_->is_blank(column));
    }
    select(tensor.isEmpty() ? qt(focus_->pick().site) : tensor);
    show_histogram();
    show_conclusion();
    document_->readings.edit([shown](Readings& readings) { readings.set_stats(shown); });
}

/// If a module is picked, this selects its first tensor.
void NumericsPanel::select_pick() {
    const Pick& pick = focus_->pick();
    for (int row = 0; row < model_->rowCount() && !table_->hasFocus(); ++row) {
        const std::string& name = model_->tensor(row).name;
        if (name == pick.site || pick.covers(name.substr(0, name.find(':')))) {
            select(qt(name));
            return;
        }
    }
}

/// Selects the tensor's row, or the first if it has none.
void NumericsPanel::select(const QString& tensor) {
    const QModelIndex first = sorted_->index(0, NumericsModel::Name);
    table_->setCurrentIndex(sorted_->match(first, Qt::DisplayRole, tensor, 1, Qt::MatchExactly).value(0, first));
    table_->scrollTo(table_->currentIndex(), QAbstractItemView::PositionAtCenter);
}

void NumericsPanel::show_histogram() {
    const QModelIndex index = sorted_->mapToSource(table_->currentIndex());
    const TensorNumerics* tensor = index.isValid() ? &model_->tensor(index.row()) : nullptr;
    const int limits = limits_->currentIndex();
    histogram_->show_tensor(tensor, limits > 0 ? std::optional(other_limits.at(limits - 1)) : std::nullopt);
    selected_->setText(tensor != nullptr ? qt(tensor->name) : QString());
}

void NumericsPanel::update_fix_button() {
    const std::optional<Policy> fix = document_->progress->diagnosis.value_or(NonFiniteEvent{}).fix;
    const bool applied = fix == document_->policy.policy();
    apply_fix_->setVisible(fix.has_value());
    apply_fix_->setEnabled(!applied && document_->can->edit);
    apply_fix_->setText(applied ? tr("The fix is applied. Start the run again on the Train page.")
                                : tr("&Apply the fix"));
}

} // namespace vernier::views
