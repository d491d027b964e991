#include "views/data/value_table.h"

namespace vernier::views {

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

} // namespace vernier::views
