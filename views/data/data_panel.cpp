#include "views/data/data_panel.h"

#include "views/data/bad_row_table.h"
#include "views/data/data_columns.h"
#include "views/data/data_lengths.h"
#include "views/data/data_row_table.h"
#include "views/data/data_tokens.h"
#include "views/findings_page.h"
#include "views/notice.h"
#include "views/qt_string.h"
#include "views/widgets.h"

namespace vernier::views {
namespace {

/// The columns from `first_wide` on share the spare width.
QTableView* make_table(QAbstractItemModel& model, const QString& name, const QString& title, int first_wide) {
    auto* table = new QTableView;
    set_up_list(*table, name, title);
    table->setModel(&model);
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    for (int column = 0; column < model.columnCount(); ++column) {
        table->horizontalHeader()->setSectionResizeMode(column, column < first_wide ? QHeaderView::ResizeToContents
                                                                                    : QHeaderView::Stretch);
    }
    return table;
}

} // namespace

DataPanel::DataPanel(QWidget* parent)
    : QWidget(parent),
      status_(plain_label()),
      problem_(new Notice),
      columns_(new DataColumns),
      lengths_(new DataLengths),
      bad_rows_(new BadRowTable(this)),
      bad_rows_title_(plain_label()),
      rows_(new DataRowTable(this)),
      rows_title_(plain_label()),
      tokens_(new DataTokens),
      arrays_(new FindingsPage("arrays", {})) {
    status_->setObjectName("data_status");
    problem_->setObjectName("data_problem");
    auto* top = new QHBoxLayout;
    top->addWidget(status_, 1);
    add_button(*top, "reload_data", tr("&Read again"), [this] { Q_EMIT reload_requested(); });
    bad_rows_box_ =
        titled({bad_rows_title_}, make_table(*bad_rows_, "bad_rows", tr("Bad records"), BadRowTable::Cause));
    QSplitter* both = split(Qt::Horizontal, titled({columns_}, lengths_), make_row_side(), {4300, 8300});

    auto* layout = new QVBoxLayout(this);
    layout->addLayout(top);
    layout->addWidget(problem_);
    text_side_ = split(Qt::Vertical, both, bad_rows_box_, {5000, 1300});
    layout->addWidget(text_side_, 1);
    layout->addWidget(arrays_, 1);
    connect(columns_, &DataColumns::changed, this, &DataPanel::columns_changed);
    clear();
}

QWidget* DataPanel::make_row_side() {
    row_view_ = make_table(*rows_, "data_rows", tr("Rows"), DataRowTable::Learned);
    connect(row_view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& row) { tokens_->show_row(row.isValid() ? shown_.at(row.row()) : ShownRow{}); });
    QLabel* key = plain_label(tr("The model learns to write what is blue and underlined. It only reads the rest."));
    return split(Qt::Vertical, titled({rows_title_}, row_view_), titled({key}, tokens_), {2000, 3000});
}

QString DataPanel::summary_of(const DataPreview& preview) {
    const RowStats& stats = preview.stats;
    QStringList sentences{tr("%1, read as %2.").arg(qt(preview.path), qt(preview.layout.format()))};
    if (stats.rows == 0) {
        return preview.layout.columns.empty() ? qt(preview.path) : sentences.front();
    }
    sentences
        << tr("Rows: %L1. Tokens: %L2, of which %L3 are targets.").arg(stats.rows).arg(stats.tokens).arg(stats.targets);
    if (stats.idle_rows > 0) {
        sentences << tr("Rows with no targets: %L1.").arg(stats.idle_rows);
    }
    if (preview.remarks.dropped_reasoning > 0) {
        sentences << tr("Replies whose reasoning the template keeps from being learned: %L1.")
                         .arg(preview.remarks.dropped_reasoning);
    }
    if (stats.lost.rows > 0) {
        sentences << tr("Records that are too long: %L1, of which %L2 are left out. They lose %L3 targets; a sequence "
                        "length of %L4 would keep all.")
                         .arg(stats.lost.rows)
                         .arg(stats.lost.left_out)
                         .arg(stats.lost.targets)
                         .arg(stats.length_at(1));
    }
    if (preview.packed_rows < stats.rows) {
        sentences
            << tr("Rows are never padded. Packing would join them into %L1, for fewer steps.").arg(preview.packed_rows);
    }
    for (const std::string& finding : preview.findings.describe()) {
        sentences << qt(finding);
    }
    return sentences.join(' ');
}

void DataPanel::show_preview(const DataPreview& preview) {
    set_status(summary_of(preview));
    text_side_->setVisible(!preview.arrays);
    arrays_->setVisible(preview.arrays.has_value());
    arrays_->set_findings(preview.arrays ? std::optional(arrays_section(*preview.arrays)) : std::nullopt);
    problem_->hide();
    if (!preview.problem.empty()) {
        problem_->add(qt(preview.problem), true);
    }
    columns_->show_layout(preview.layout);
    lengths_->show_lengths(preview.stats, preview.row_tokens);

    const Remarks& remarks = preview.remarks;
    bad_rows_->set_rows(remarks.first_bad_rows);
    bad_rows_title_->setText(tr("Bad records: %L1 shown of %L2").arg(bad_rows_->rowCount()).arg(remarks.bad_rows));
    bad_rows_box_->setVisible(remarks.bad_rows > 0);

    shown_ = preview.rows;
    tokens_->clear();
    rows_->set_rows(shown_);
    rows_title_->setText(tr("Rows: %L1 shown of %L2").arg(rows_->rowCount()).arg(preview.stats.rows));
    row_view_->selectRow(0);
}

void DataPanel::set_status(const QString& text) {
    status_->setText(text);
}

void DataPanel::clear() {
    show_preview({});
    set_status(tr("Open a model, and choose a file for Data in the Training panel."));
}

} // namespace vernier::views
