#include "views/numerics/numerics_panel.h"

#include "engine/results/events.h"
#include "views/focus.h"
#include "views/numerics/histogram_plot.h"
#include "views/numerics/numerics_model.h"
#include "views/numerics/scale_plot.h"
#include "views/qt_string.h"
#include "views/widgets.h"

namespace vernier::views {
namespace {

constexpr std::array other_limits{DType::BF16, DType::F16, DType::E4M3, DType::E5M2};

QSplitter* side_by_side(QWidget* left, QWidget* right) {
    return split(Qt::Horizontal, left, right, {7600, 4200});
}

} // namespace

NumericsPanel::NumericsPanel(PolicyDocument& document, Focus& focus, QWidget* parent)
    : QWidget(parent),
      document_(&document),
      focus_(&focus),
      scale_(new ScalePlot),
      diagnosis_(plain_label()),
      steps_(new Choice),
      limits_(new Choice),
      model_(new NumericsModel(this)),
      sorted_(new QSortFilterProxyModel(this)),
      table_(new QTableView),
      selected_(plain_label()),
      histogram_(new HistogramPlot) {
    QSplitter* upper = side_by_side(scale_, make_diagnosis());
    QSplitter* lower = side_by_side(make_table(), make_histogram());
    (new QVBoxLayout(this))->addWidget(split(Qt::Vertical, upper, lower, {250, 390}));
    connect(document_, &PolicyDocument::changed, this, &NumericsPanel::update_fix_button);
    clear_run();
}

QWidget* NumericsPanel::make_diagnosis() {
    diagnosis_->setObjectName("diagnosis");
    diagnosis_->setAlignment(Qt::AlignTop);
    auto* group = new QGroupBox(tr("Diagnosis"));
    auto* layout = new QVBoxLayout(group);
    layout->addWidget(scrolling(diagnosis_), 1);
    apply_fix_ = add_button(*layout, "apply_fix", {},
                            [this] { document_->replace(fix_.value_or(document_->policy()), tr("the fix")); });
    return group;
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
    table_->horizontalHeader()->setSectionResizeMode(NumericsModel::Name, QHeaderView::Stretch);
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

void NumericsPanel::add_events(std::span<const RunEvent> events) {
    diagnosis_->setText(tr("Nothing has gone wrong that needs one."));
    for (const RunEvent& event : events) {
        if (const auto* step = std::get_if<StepEvent>(&event)) {
            scale_->add(*step);
        } else if (const auto* found = std::get_if<NonFiniteEvent>(&event)) {
            diagnosis_->setText(tr("The run diverged at step %1.").arg(found->step) + ' ' +
                                qt(describe(*found) + "\n\n" + found->advice));
            fix_ = found->fix;
            focus_->pick_tensor(found->tensor);
            select(qt(found->tensor));
            update_fix_button();
        }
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
    const NumericsRecord* record = steps_->currentIndex() < 0 ? nullptr : &records_.at(steps_->currentIndex());
    model_->set_tensors(record != nullptr ? record->tensors : std::vector<TensorNumerics>{});
    select(tensor.isEmpty() ? qt(focus_->pick().site) : tensor);
    show_histogram();
    Q_EMIT stats_shown(record);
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
    const bool applied = fix_ == document_->policy();
    apply_fix_->setVisible(fix_.has_value());
    apply_fix_->setEnabled(!applied && !busy_);
    apply_fix_->setText(applied ? tr("The fix is applied. Start the run again in the Training panel.")
                                : tr("&Apply the fix"));
}

} // namespace vernier::views
