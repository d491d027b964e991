#include "views/findings_page.h"

#include "views/qt_string.h"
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
            sentences << qt(paragraph->text);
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
        const auto item = [side](const std::string& text) {
            auto* cell = new QTableWidgetItem(qt(text));
            cell->setTextAlignment(side | Qt::AlignVCenter);
            return cell;
        };
        table_->setHorizontalHeaderItem(shown, item(table.columns[column] + ' ')); // Or it would touch the next.
        for (int row = 0; row < table_->rowCount(); ++row) {
            table_->setItem(row, shown, item(table.rows[row][column]));
        }
    }
    table_->resizeColumnsToContents();
    for (int column = 0; column < table_->columnCount(); ++column) {
        table_->setColumnWidth(column, table_->columnWidth(column) + 12);
    }
}

} // namespace vernier::views
