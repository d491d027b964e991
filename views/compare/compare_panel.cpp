#include "views/compare/compare_panel.h"

#include "engine/results/comparison.h"
#include "views/colors.h"
#include "views/compare/compare_plot.h"
#include "views/qt_string.h"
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
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setMaximumSectionSize(50 * fontMetrics().averageCharWidth());
    table_->horizontalHeader()->setMinimumSectionSize(18 * fontMetrics().averageCharWidth());
    table_->horizontalHeader()->setTextElideMode(Qt::ElideMiddle);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    QSplitter* both = split(Qt::Vertical, plot_, table_, {3000, 2600});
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
    add_button(*row, "reread_runs", tr("&Read again"), [this] { read_again(); });
    open_ = add_button(*row, "open_compared", tr("Open"),
                       [this] { Q_EMIT open_requested(runs_.at(table_->currentColumn()).folder.c_str()); });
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

void ComparePanel::show_run(const RunSummary& run) {
    const auto known = std::ranges::find(runs_, run.folder, &RunSummary::folder);
    (known != runs_.end() ? *known : runs_.emplace_back()) = run;
    refresh();
}

void ComparePanel::remove_selected() {
    runs_.erase(runs_.begin() + table_->currentColumn());
    refresh();
}

void ComparePanel::read_again() {
    std::vector<std::string> folders(runs_.size());
    std::ranges::transform(runs_, folders.begin(), &RunSummary::folder);
    Q_EMIT runs_wanted(folders);
}

void ComparePanel::refresh() {
    runs_ = told_apart(std::move(runs_));
    hint_->setVisible(runs_.size() < 2);
    plot_->show_runs(runs_, static_cast<ComparePlot::Quantity>(quantity_->currentIndex()));
    fill_table();
    update_buttons();
}

QStringList ComparePanel::cells_of(const RunSummary& run) {
    const std::map<std::string, QString> states{
        {"finished", tr("finished")}, {"diverged", tr("diverged")}, {"unfinished", tr("unfinished")}};
    QStringList cells;
    std::ranges::transform(results_of(run), std::back_inserter(cells), qt);
    cells[0] = states.at(run.state);
    if (run.result.emulated) {
        cells[speed_result] = tr("%1 (emulated)").arg(cells[speed_result]);
    }
    return cells;
}

void ComparePanel::fill_table() {
    QStringList names{tr("State"),
                      tr("Steps"),
                      tr("Last loss (measured)"),
                      tr("Validation loss (measured)"),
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
        header->setToolTip(Qt::convertFromPlainText(runs_[column].folder.c_str()));
        table_->setHorizontalHeaderItem(column, header);
        const QStringList cells = cells_of(runs_[column]);
        for (int row = 0; row < table_->rowCount(); ++row) {
            table_->setItem(
                row, column,
                new QTableWidgetItem(row < results ? cells[row] : qt(differences[row - results].values[column])));
        }
    }
}

} // namespace vernier::views
