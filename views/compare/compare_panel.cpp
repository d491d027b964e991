#include "views/compare/compare_panel.h"

#include "engine/results/comparison.h"
#include "views/colors.h"
#include "views/compare/compare_plot.h"
#include "views/document/document.h"
#include "views/qt_string.h"
#include "views/widgets.h"
#include "views/words.h"

namespace vernier::views {

ComparePanel::ComparePanel(Document& document)
    : document_(&document),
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
    QVBoxLayout* layout = page_layout(*this);
    layout->addLayout(make_controls());
    layout->addWidget(hint_);
    layout->addWidget(both, 1);
    connect(table_, &QTableWidget::itemSelectionChanged, this, &ComparePanel::update_buttons);
    document.compared.watch(this, &ComparePanel::refresh);
    document.can.watch(this, &ComparePanel::update_buttons);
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
            Q_EMIT document_->requests.compare({folder.toStdString()});
        }
    });
    add_button(*row, "reread_runs", tr("&Read again"), [this] { read_again(); });
    open_ = add_button(*row, "open_compared", tr("Open"), [this] {
        Q_EMIT document_->requests.open(document_->compared->at(table_->currentColumn()).folder.c_str());
    });
    remove_ = add_button(*row, "remove_compared", tr("Remove"), [this] { remove_selected(); });
    sweep_ = add_button(*row, "queue_sweep", tr("&Sweep…"), [this] { Q_EMIT document_->requests.sweep(); });
    return row;
}

void ComparePanel::update_buttons() {
    const bool has_selection = !table_->selectedItems().isEmpty() && table_->currentColumn() >= 0;
    open_->setEnabled(has_selection && !document_->can->running);
    sweep_->setEnabled(document_->can->queue);
    remove_->setEnabled(has_selection);
}

void ComparePanel::remove_selected() {
    document_->compared.edit(
        [this](std::vector<RunSummary>& runs) { runs.erase(runs.begin() + table_->currentColumn()); });
}

void ComparePanel::read_again() {
    const std::vector<RunSummary>& runs = *document_->compared;
    std::vector<std::string> folders(runs.size());
    std::ranges::transform(runs, folders.begin(), &RunSummary::folder);
    Q_EMIT document_->requests.compare(folders);
}

void ComparePanel::refresh() {
    const std::vector<RunSummary>& runs = *document_->compared;
    hint_->setVisible(runs.size() < 2);
    plot_->show_runs(runs, static_cast<ComparePlot::Quantity>(quantity_->currentIndex()));
    fill_table();
    update_buttons();
}

QStringList ComparePanel::cells_of(const RunSummary& run) {
    const std::map<std::string, QString> states{
        {"finished", tr("finished")}, {"diverged", tr("diverged")}, {"unfinished", tr("unfinished")}};
    QStringList cells;
    std::ranges::transform(results_of(run), std::back_inserter(cells), qt);
    cells[0] = states.at(run.state);
    cells[speed_result] = Words::emulated(cells[speed_result], run.result.emulated);
    return cells;
}

void ComparePanel::fill_table() {
    const std::vector<RunSummary>& runs = *document_->compared;
    QStringList names{tr("State"),
                      tr("Steps"),
                      tr("Last loss"),
                      tr("Validation loss"),
                      tr("Tokens/s"),
                      tr("Peak memory"),
                      Words::predicted(tr("Peak memory"))};
    const qsizetype results = names.size();
    std::vector<Difference> differences = metrics_of(runs);
    std::ranges::move(differences_of(runs), std::back_inserter(differences));
    for (const Difference& difference : differences) {
        names << qt(difference.key);
    }
    table_->clear();
    table_->setRowCount(static_cast<int>(names.size()));
    table_->setColumnCount(static_cast<int>(runs.size()));
    table_->setVerticalHeaderLabels(names);
    for (int column = 0; column < table_->columnCount(); ++column) {
        auto* header = new QTableWidgetItem(qt(runs[column].name));
        header->setData(Qt::DecorationRole, swatch(series_color(column)));
        header->setToolTip(Qt::convertFromPlainText(runs[column].folder.c_str()));
        table_->setHorizontalHeaderItem(column, header);
        const QStringList cells = cells_of(runs[column]);
        for (int row = 0; row < table_->rowCount(); ++row) {
            table_->setItem(
                row, column,
                new QTableWidgetItem(row < results ? cells[row] : qt(differences[row - results].values[column])));
        }
    }
}

} // namespace vernier::views
