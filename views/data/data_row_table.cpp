#include "views/data/data_row_table.h"

#include "engine/core/strings.h"
#include "views/qt_string.h"

namespace vernier::views {
namespace {

QString start_of_targets(const ShownRow& row) {
    std::string text;
    for (std::size_t i = 0; i < row.pieces.size(); ++i) {
        text += row.is_target(i) ? row.pieces[i] : "";
    }
    return qt(excerpt(text));
}

} // namespace

DataRowTable::DataRowTable(QObject* parent)
    : ValueTable({tr("Row"), tr("Tokens"), tr("Targets"), tr("Truncated"), tr("Learned")}, parent) {}

void DataRowTable::set_rows(const std::vector<ShownRow>& rows) {
    std::vector<QVariantList> values;
    values.reserve(rows.size());
    for (const ShownRow& row : rows) {
        values.push_back({qlonglong{std::ssize(values) + 1}, qlonglong{std::ssize(row.ids)},
                          qlonglong{Row{row.ids, row.labels}.targets()},
                          row.lost_tokens > 0 ? qlonglong{row.lost_tokens} : QVariant(), start_of_targets(row)});
    }
    set_values(std::move(values));
}

} // namespace vernier::views
