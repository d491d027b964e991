#include "views/findings_page.h"

#include "views/engine_words.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/widgets.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QTableWidget>

namespace vernier::views {

FindingsPage::FindingsPage(const QString& name, QString invitation, QWidget* parent)
    : QWidget(parent),
      invitation_(std::move(invitation)),
      controls_(new QHBoxLayout),
      text_(plain_label()),
      table_(read_only_table(name + "_table", tr("Findings"))) {
    text_->setObjectName(name + "_text");
    table_->horizontalHeader()->setStretchLastSection(false); // It may hold numbers, which sit at its right.

    auto* top = new QHBoxLayout;
    top->addLayout(controls_);
    top->addWidget(text_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, space::usual, 0, 0);
    layout->addLayout(top);
    layout->addWidget(table_, 1);
    set_findings({});
}

void FindingsPage::set_findings(std::optional<report::Section> findings) {
    findings_ = std::move(findings);
    QStringList sentences;
    show_table({});
    for (const report::Block& block : findings_.value_or(report::Section{}).blocks) {
        if (const auto* paragraph = std::get_if<report::Paragraph>(&block)) {
            sentences << in_windows_words(paragraph->text);
        } else if (const auto* table = std::get_if<report::Table>(&block)) {
            show_table(*table);
        }
    }
    text_->setText(findings_ ? sentences.join(' ') : invitation_);
}

void FindingsPage::show_table(const report::Table& table) {
    const std::vector<std::size_t> columns = table.filled_columns();
    table_->setRowCount(static_cast<int>(table.rows.size()));
    table_->setColumnCount(static_cast<int>(columns.size()));
    for (int shown = 0; shown < table_->columnCount(); ++shown) {
        const std::size_t column = columns[shown];
        const Qt::Alignment side = table.holds_numbers(column) ? Qt::AlignRight : Qt::AlignLeft;
        const auto item = [side](const QString& text) {
            auto* cell = new QTableWidgetItem(text);
            cell->setTextAlignment(side | Qt::AlignVCenter);
            return cell;
        };
        table_->setHorizontalHeaderItem(
            shown, item(in_windows_words(table.columns[column]) + ' ')); // Or it would touch the next.
        for (int row = 0; row < table_->rowCount(); ++row) {
            const std::string& cell = table.rows[row][column];
            table_->setItem(row, shown, item(column == 0 ? in_windows_words(cell) : qt(cell)));
        }
    }
    table_->resizeColumnsToContents();
    for (int column = 0; column < table_->columnCount(); ++column) {
        table_->setColumnWidth(column, table_->columnWidth(column) + 12);
    }
}

} // namespace vernier::views
