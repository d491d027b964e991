#include "views/numerics_panel.h"

#include "engine/jobs/diagnosis.h"
#include "views/histogram_plot.h"
#include "views/numerics_model.h"
#include "views/scale_plot.h"
#include "views/style.h"
#include "views/widgets.h"

namespace vernier::views {
namespace {

constexpr std::array other_limits{DType::BF16, DType::F16, DType::E4M3, DType::E5M2};

QSplitter* side_by_side(QWidget* left, QWidget* right) {
    auto* splitter = new QSplitter;
    splitter->addWidget(left);
    splitter->addWidget(right);
    splitter->setSizes({760, 500});
    return splitter;
}

} // namespace

NumericsPanel::NumericsPanel(PolicyDocument& document, QWidget* parent)
    : QWidget(parent),
      document_(&document),
      scale_(new ScalePlot),
      diagnosis_(plain_label()),
      steps_(new Choice),
      limits_(new Choice),
      model_(new NumericsModel(this)),
      sorted_(new QSortFilterProxyModel(this)),
      table_(new QTableView),
      selected_(plain_label()),
      histogram_(new HistogramPlot) {
    auto* both = new QSplitter(Qt::Vertical);
    both->addWidget(side_by_side(scale_, make_diagnosis()));
    both->addWidget(side_by_side(make_table(), make_histogram()));
    both->setSizes({250, 390});
    (new QVBoxLayout(this))->addWidget(both);
    connect(document_, &PolicyDocument::changed, this, &NumericsPanel::update_fix_button);
    clear_run();
}

QWidget* NumericsPanel::make_diagnosis() {
    diagnosis_->setObjectName("diagnosis");
    diagnosis_->setAlignment(Qt::AlignTop);
    auto* scroll = new QScrollArea;
    scroll->setWidget(diagnosis_);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    auto* group = new QGroupBox(tr("Diagnosis"));
    auto* layout = new QVBoxLayout(group);
    layout->addWidget(scroll, 1);
    apply_fix_ = add_button(*layout, "apply_fix", {},
                            [this] { document_->replace(fix_.value_or(document_->policy()), tr("the fix")); });
    return group;
}

QWidget* NumericsPanel::make_table() {
    sorted_->setSourceModel(model_);
    sorted_->setSortRole(NumericsModel::sort_role);
    table_->setObjectName("tensors");
    table_->setAccessibleName(tr("Tensors"));
    table_->setModel(sorted_);
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setTextElideMode(Qt::ElideMiddle);
    table_->setWordWrap(false);
    table_->verticalHeader()->hide();
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setSectionResizeMode(NumericsModel::Name, QHeaderView::Stretch);
    table_->horizontalHeader()->setSortIndicatorClearable(true);
    table_->sortByColumn(-1, Qt::AscendingOrder);
    table_->setSortingEnabled(true);
    compact_rows(*table_);

    steps_->setAccessibleName(tr("Step"));
    steps_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    steps_->setPlaceholderText(tr("No step is surveyed"));
    auto* filter = new QLineEdit;
    filter->setPlaceholderText(tr("Filter by name"));
    filter->setAccessibleName(filter->placeholderText());
    connect(filter, &QLineEdit::textChanged, sorted_, &QSortFilterProxyModel::setFilterFixedString);
    connect(steps_, &QComboBox::currentIndexChanged, this, &NumericsPanel::show_record);
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &NumericsPanel::show_histogram);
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

void NumericsPanel::clear_run() {
    scale_->clear();
    records_.clear();
    steps_->clear();
    show_record();
    fix_.reset();
    diagnosis_->setText(
        tr("Train a model, or open a run. If it stops being finite, this names the first tensor and proposes a fix."));
    update_fix_button();
}

void NumericsPanel::add_event(const RunEvent& event) {
    if (const auto* step = std::get_if<StepEvent>(&event)) {
        scale_->add(*step);
        diagnosis_->setText(tr("Nothing has gone wrong that needs one."));
    } else if (const auto* found = std::get_if<NonFiniteEvent>(&event)) {
        diagnosis_->setText(tr("The run diverged at step %1.").arg(found->step) + ' ' +
                            qt(describe(*found) + "\n\n" + found->advice));
        fix_ = found->fix;
        select(qt(found->tensor));
        update_fix_button();
    }
}

void NumericsPanel::add_record(const NumericsRecord& record) {
    const bool following = steps_->currentIndex() == steps_->count() - 1;
    records_.push_back(record);
    steps_->addItem(tr("Step %1 (measured)").arg(record.step));
    if (following) {
        steps_->setCurrentIndex(steps_->count() - 1);
    }
}

void NumericsPanel::set_busy(bool busy) {
    busy_ = busy;
    update_fix_button();
}

void NumericsPanel::show_record() {
    const QString tensor = table_->currentIndex().siblingAtColumn(NumericsModel::Name).data().toString();
    model_->set_tensors(steps_->currentIndex() < 0 ? std::vector<TensorNumerics>{}
                                                   : records_.at(steps_->currentIndex()).tensors);
    select(tensor);
    show_histogram();
}

/// Or else the first.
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
    const bool applied = fix_ == document_->policy();
    apply_fix_->setVisible(fix_.has_value());
    apply_fix_->setEnabled(!applied && !busy_);
    apply_fix_->setText(applied ? tr("The fix is applied. Start the run again in the Training panel.")
                                : tr("&Apply the fix"));
}

} // namespace vernier::views
