#include "views/data/data_tables.h"

#include "engine/core/strings.h"
#include "views/style.h"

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

ValueTable::ValueTable(QStringList headings, QObject* parent)
    : QAbstractTableModel(parent), headings_(std::move(headings)) {}

void ValueTable::set_values(std::vector<QVariantList> values) {
    beginResetModel();
    values_ = std::move(values);
    endResetModel();
}

int ValueTable::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(values_.size());
}

int ValueTable::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(headings_.size());
}

QVariant ValueTable::headerData(int section, Qt::Orientation orientation, int role) const {
    return role == Qt::DisplayRole && orientation == Qt::Horizontal ? headings_.value(section) : QVariant();
}

QVariant ValueTable::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const QVariant& value = values_.at(index.row()).at(index.column());
    const bool is_text = value.typeId() == QMetaType::QString;
    switch (role) {
    case Qt::DisplayRole:
        return value;
    case Qt::TextAlignmentRole:
        return static_cast<int>((is_text ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    case Qt::ToolTipRole: // A tooltip guesses whether it is markup, so it is given markup.
        return is_text ? "<p>" + value.toString().toHtmlEscaped() + "</p>" : QVariant();
    default:
        return {};
    }
}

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
