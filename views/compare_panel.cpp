#include "views/compare_panel.h"

#include "engine/core/units.h"
#include "engine/jobs/comparison.h"
#include "views/compare_plot.h"
#include "views/style.h"
#include "views/widgets.h"

namespace vernier::views {

ComparePanel::ComparePanel(QWidget* parent)
    : QWidget(parent),
      quantity_(new Choice),
      hint_(plain_label(tr("Each run that you open or train is added here. Add another, or queue a sweep, to see "
                           "their curves together and the options in which they differ."))),
      plot_(new ComparePlot),
      table_(read_only_table("comparison", tr("The runs' results and differences"))) {
    table_->setSelectionBehavior(QAbstractItemView::SelectColumns);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setTextElideMode(Qt::ElideLeft);
    table_->verticalHeader()->show();
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table_->horizontalHeader()->setMinimumSectionSize(18 * fontMetrics().averageCharWidth());
    table_->horizontalHeader()->setTextElideMode(Qt::ElideMiddle);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    auto* both = new QSplitter(Qt::Vertical);
    both->addWidget(plot_);
    both->addWidget(table_);
    both->setSizes({3000, 2600});
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(make_controls());
    layout->addWidget(hint_);
    layout->addWidget(both, 1);
    connect(table_, &QTableWidget::itemSelectionChanged, this, &ComparePanel::update_buttons);
    refresh();
}

QLayout* ComparePanel::make_controls() {
    quantity_->setObjectName("compared_quantity");
    quantity_->setAccessibleName(tr("What the curves show"));
    quantity_->addItems(ComparePlot::quantity_names());
    connect(quantity_, &QComboBox::currentIndexChanged, this, &ComparePanel::refresh);
    auto* row = new QHBoxLayout;
    row->addWidget(quantity_);
    row->addStretch();
    add_button(*row, "add_run", tr("&Add a run…"), [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, tr("Choose a run's folder"));
            !folder.isEmpty()) {
            Q_EMIT runs_wanted({folder.toStdString()});
        }
    });
    add_button(*row, "reread_runs", tr("&Read again"), [this] { Q_EMIT runs_wanted(folders_); });
    open_ = add_button(*row, "open_compared", tr("Open"),
                       [this] { Q_EMIT open_requested(qt(folders_.at(table_->currentColumn()))); });
    remove_ = add_button(*row, "remove_compared", tr("Remove"), [this] { remove_selected(); });
    sweep_ = add_button(*row, "queue_sweep", tr("&Sweep…"), [this] { Q_EMIT sweep_requested(); });
    return row;
}

void ComparePanel::set_abilities(bool can_sweep, bool can_open) {
    sweep_->setEnabled(can_sweep);
    can_open_ = can_open;
    update_buttons();
}

void ComparePanel::update_buttons() {
    const bool has_selection = !table_->selectedItems().isEmpty() && table_->currentColumn() >= 0;
    open_->setEnabled(has_selection && can_open_);
    remove_->setEnabled(has_selection);
}

void ComparePanel::show_run(const std::string& folder, const RunSummary& run) {
    const auto at = std::ranges::find(folders_, folder) - folders_.begin();
    if (at == std::ssize(folders_)) {
        folders_.push_back(folder);
        runs_.emplace_back();
    }
    runs_[at] = run;
    refresh();
}

void ComparePanel::remove_selected() {
    const int at = table_->currentColumn();
    folders_.erase(folders_.begin() + at);
    runs_.erase(runs_.begin() + at);
    refresh();
}

void ComparePanel::refresh() {
    hint_->setVisible(runs_.size() < 2);
    plot_->show_runs(runs_, static_cast<ComparePlot::Quantity>(quantity_->currentIndex()));
    fill_table();
    update_buttons();
}

QStringList ComparePanel::results_of(const RunSummary& run) {
    const std::map<std::string, QString> states{
        {"finished", tr("finished")}, {"diverged", tr("diverged")}, {"unfinished", tr("unfinished")}};
    const auto loss = [](std::optional<double> value) { return value ? QString::number(*value, 'f', 4) : QString(); };
    const auto size = [](std::optional<Index> bytes) { return bytes ? qt(format_bytes(*bytes)) : QString(); };
    const std::optional<double> rate = run.tokens_per_second();
    const QString speed = rate ? qt(format_count(std::llround(*rate))) : QString();
    return {states.at(run.state),
            qt(format_count(run.result.steps)),
            loss(run.result.loss),
            loss(run.result.held_out_loss),
            rate && is_emulated(run.options) ? tr("%1 (emulated)").arg(speed) : speed,
            size(run.measured_bytes),
            size(run.predicted_bytes)};
}

void ComparePanel::fill_table() {
    QStringList names{tr("State"),
                      tr("Steps"),
                      tr("Last loss (measured)"),
                      tr("Held-out loss (measured)"),
                      tr("Tokens/s (measured)"),
                      tr("Peak memory (measured)"),
                      tr("Peak memory (predicted)")};
    const qsizetype results = names.size();
    const std::vector<Difference> differences = differences_of(runs_);
    for (const Difference& difference : differences) {
        names << qt(difference.key);
    }
    table_->clear();
    table_->setRowCount(static_cast<int>(names.size()));
    table_->setColumnCount(static_cast<int>(runs_.size()));
    table_->setVerticalHeaderLabels(names);
    for (int column = 0; column < table_->columnCount(); ++column) {
        auto* header = new QTableWidgetItem(qt(runs_[column].name));
        header->setData(Qt::DecorationRole, swatch(series_color(column)));
        header->setToolTip(Qt::convertFromPlainText(qt(folders_[column])));
        table_->setHorizontalHeaderItem(column, header);
        const QStringList cells = results_of(runs_[column]);
        for (int row = 0; row < table_->rowCount(); ++row) {
            table_->setItem(
                row, column,
                new QTableWidgetItem(row < results ? cells[row] : qt(differences[row - results].values[column])));
        }
    }
}

} // namespace vernier::views
