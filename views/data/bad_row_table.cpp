#include "views/data/bad_row_table.h"

#include "views/qt_string.h"

namespace vernier::views {

BadRowTable::BadRowTable(QObject* parent) : ValueTable({tr("Line"), tr("Cause"), tr("Record")}, parent) {}

void BadRowTable::set_rows(const std::vector<BadRow>& rows) {
    std::vector<QVariantList> values;
    values.reserve(rows.size());
    for (const BadRow& row : rows) {
        values.push_back({qlonglong{row.line}, qt(row.cause), qt(row.excerpt)});
    }
    set_values(std::move(values));
}

} // namespace vernier::views
