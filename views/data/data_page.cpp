#include "views/data/data_page.h"

#include "views/data/bad_row_table.h"
#include "views/data/data_columns.h"
#include "views/data/data_lengths.h"
#include "views/data/data_row_table.h"
#include "views/data/data_tokens.h"
#include "views/document/document.h"
#include "views/engine_words.h"
#include "views/findings_page.h"
#include "views/notice.h"
#include "views/option_field.h"
#include "views/qt_string.h"
#include "views/theme.h"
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

DataPage::DataPage(Document& document)
    : document_(&document),
      heading_(named_label("data_heading", "heading")),
      status_(named_label("data_status", "note")),
      findings_(named_label("data_findings")),
      problem_(new Notice),
      columns_(new DataColumns(document)),
      lengths_(new DataLengths),
      bad_rows_(new BadRowTable(this)),
      bad_rows_title_(plain_label({}, "strong")),
      rows_(new DataRowTable(this)),
      rows_title_(plain_label({}, "strong")),
      tokens_(new DataTokens),
      arrays_(new FindingsPage("arrays", {})) {
    problem_->setObjectName("data_problem");
    bad_rows_box_ =
        titled({bad_rows_title_}, make_table(*bad_rows_, "bad_rows", tr("Bad records"), BadRowTable::Cause));
    QSplitter* both = split(Qt::Horizontal, titled({columns_}, lengths_), make_row_side(), {4300, 8300});
    text_side_ = split(Qt::Vertical, both, bad_rows_box_, {5000, 1300});

    QVBoxLayout* layout = page_layout(*this);
    layout->addWidget(heading_);
    layout->addLayout(make_file_row());
    layout->addWidget(status_);
    layout->addWidget(findings_);
    layout->addWidget(problem_);
    layout->addWidget(drop_zone_ = make_drop_zone(), 1);
    layout->addWidget(text_side_, 1);
    layout->addWidget(arrays_, 1);
    connect(&document.requests, &Requests::choose_data, this, [this] {
        if (OptionField::browse(*document_, "data", *this)) {
            Q_EMIT document_->requests.page("data");
        }
    });
    document.data.watch(this, &DataPage::show_data);
    document.can.watch(this, [this] { setEnabled(document_->can->edit); });
}

QLayout* DataPage::make_file_row() {
    auto* row = new QHBoxLayout;
    row->addWidget(OptionField::make(*document_, "data", "data "), 1);
    add_button(*row, "choose_data", tr("Choose a file…"), [this] { Q_EMIT document_->requests.choose_data(); });
    add_button(*row, "reload_data", tr("&Read again"), [this] { Q_EMIT document_->requests.read_data(true); });
    return row;
}

QWidget* DataPage::make_drop_zone() {
    auto* zone = new QFrame;
    zone->setProperty("role", "drop");
    auto* layout = new QVBoxLayout(zone);
    layout->addStretch();
    for (QLabel* label :
         {plain_label(tr("Drop a file here"), "heading"),
          plain_label(tr("A table with a column of questions and one of answers, conversations, or plain text."),
                      "note"),
          plain_label(QStringLiteral("CSV · Excel · JSONL · JSON · Parquet · TXT"), "caption")}) {
        label->setAlignment(Qt::AlignHCenter);
        layout->addWidget(label);
    }
    layout->addStretch();
    return zone;
}

QWidget* DataPage::make_row_side() {
    row_view_ = make_table(*rows_, "data_rows", tr("Rows"), DataRowTable::Learned);
    connect(row_view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &DataPage::show_row);
    QLabel* key = plain_label({}, "note");
    document_->data.watch(key, [this, key] {
        key->setText(document_->data->preview.form == RowForm::Examples
                         ? tr("The model learns to write what is blue and underlined. It only reads the rest.")
                         : tr("An answer is judged by what is blue and underlined."));
    });
    return split(Qt::Vertical, titled({rows_title_}, row_view_), titled({key}, tokens_), {2600, 2400});
}

void DataPage::show_row(const QModelIndex& row) {
    const std::vector<ShownRow>& rows = document_->data->preview.rows;
    tokens_->show_row(row.isValid() && row.row() < std::ssize(rows) ? rows[row.row()] : ShownRow{});
}

QString DataPage::summary_of(const DataPreview& preview) {
    const RowStats& stats = preview.stats;
    if (stats.rows == 0) {
        return {};
    }
    QStringList sentences{tr("Read as %1. Tokens: %L2, of which %L3 are targets.")
                              .arg(qt(preview.layout.format()))
                              .arg(stats.tokens)
                              .arg(stats.targets)};
    if (preview.form == RowForm::Pairs) {
        sentences << tr("Each row is a pair: the model learns to prefer the chosen answer to the rejected one.");
    } else if (preview.form == RowForm::Verdicts) {
        sentences << tr("Desirable answers: %L1. Undesirable ones: %L2.")
                         .arg(stats.rows - stats.rejected)
                         .arg(stats.rejected);
    }
    if (preview.packed_rows < stats.rows) {
        sentences
            << tr("Rows are never padded. Packing would join them into %L1, for fewer steps.").arg(preview.packed_rows);
    }
    return sentences.join(' ');
}

QStringList DataPage::findings_of(const DataPreview& preview) {
    const RowStats& stats = preview.stats;
    QStringList sentences;
    if (stats.idle_rows > 0) {
        sentences << tr("Rows with no targets: %L1.").arg(stats.idle_rows);
    }
    if (preview.remarks.dropped_reasoning > 0) {
        sentences << tr("Replies whose reasoning the template keeps from being learned: %L1.")
                         .arg(preview.remarks.dropped_reasoning);
    }
    if (preview.remarks.ties > 0) {
        sentences << tr("Pairs that are left out, because their answers are the same: %L1.").arg(preview.remarks.ties);
    }
    if (stats.lost.rows > 0) {
        sentences << tr("Records that are too long: %L1, of which %L2 are left out. They lose %L3 targets; a sequence "
                        "length of %L4 would keep all.")
                         .arg(stats.lost.rows)
                         .arg(stats.lost.left_out)
                         .arg(stats.lost.targets)
                         .arg(stats.length_at(1));
    }
    std::ranges::transform(preview.findings.describe(), std::back_inserter(sentences), in_windows_words);
    return sentences;
}

void DataPage::show_data() {
    const auto& [preview, status] = *document_->data;
    const QStringList findings = findings_of(preview);
    const Index rows = preview.arrays ? preview.arrays->examples : preview.stats.rows;
    const bool needs_columns = !document_->data->proposed_turns().empty();
    if (needs_columns) {
        heading_->setText(tr("Which column is the question, and which the answer?"));
    } else if (!preview.problem.empty()) {
        heading_->setText(tr("The model cannot learn from this yet"));
    } else if (rows > 0) {
        heading_->setText(
            (findings.isEmpty() ? tr("%L1 rows, ready to train on") : tr("%L1 rows, with something to look at"))
                .arg(rows));
    } else {
        heading_->setText(tr("What should it learn from?"));
    }
    show_text(*status_, status.isEmpty() ? summary_of(preview) : status);
    show_text(*findings_, findings.isEmpty() ? QString() : "• " + findings.join("\n• "));
    problem_->hide();
    if (!preview.problem.empty() && !needs_columns) {
        problem_->add(in_windows_words(preview.problem), true);
    }
    show_preview(preview);
}

void DataPage::show_preview(const DataPreview& preview) {
    const bool has_text = preview.stats.rows > 0 || !preview.layout.columns.empty() || preview.remarks.bad_rows > 0;
    drop_zone_->setVisible(!has_text && !preview.arrays);
    text_side_->setVisible(has_text);
    arrays_->setVisible(preview.arrays.has_value());
    arrays_->set_findings(preview.arrays ? std::optional(arrays_section(*preview.arrays)) : std::nullopt);
    columns_->show_layout(preview.layout);
    lengths_->show_lengths(preview.stats, preview.row_tokens);

    const Remarks& remarks = preview.remarks;
    bad_rows_->set_rows(remarks.first_bad_rows);
    bad_rows_title_->setText(tr("Bad records: %L1 shown of %L2").arg(bad_rows_->rowCount()).arg(remarks.bad_rows));
    bad_rows_box_->setVisible(remarks.bad_rows > 0);

    tokens_->clear();
    rows_->set_rows(preview.rows);
    rows_title_->setText(tr("Rows: %L1 shown of %L2").arg(rows_->rowCount()).arg(preview.stats.rows));
    row_view_->selectRow(0);
}

void DataPage::showEvent(QShowEvent* /*event*/) {
    document_->is_data_in_sight = true;
    Q_EMIT document_->requests.read_data(false);
}

void DataPage::hideEvent(QHideEvent* /*event*/) {
    document_->is_data_in_sight = false;
}

} // namespace vernier::views
