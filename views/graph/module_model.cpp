#include "views/graph/module_model.h"

#include "engine/core/units.h"
#include "engine/results/plan_report.h"
#include "views/colors.h"
#include "views/qt_string.h"

#include <QFont>

namespace vernier::views {
namespace {

bool is_number(int column) {
    return column == ModuleModel::Parameters || column == ModuleModel::Bytes || column == ModuleModel::Flops;
}

QVariant alignment(int column) {
    return static_cast<int>(Qt::AlignVCenter | (is_number(column) ? Qt::AlignRight : Qt::AlignLeft));
}

} // namespace

void ModuleModel::set_tree(ModuleRow root) {
    beginResetModel();
    root_ = std::move(root);
    parents_.clear();
    record_parents({});
    endResetModel();
}

void ModuleModel::record_parents(const QModelIndex& parent) {
    for (int row = 0; row < rowCount(parent); ++row) {
        const QModelIndex child = index(row, 0, parent);
        parents_[&row_at(child)] = parent;
        record_parents(child);
    }
}

const ModuleRow& ModuleModel::row_at(const QModelIndex& index) const {
    return index.isValid() ? *static_cast<const ModuleRow*>(index.constInternalPointer()) : root_;
}

QModelIndex ModuleModel::find(const Pick& pick) const {
    const std::string& path = pick.is_module() ? pick.module : pick.tensor;
    QModelIndex found;
    for (const auto& [row, parent] : parents_) {
        if (row->path == path || (!found.isValid() && in_any_layer(row->path) == in_any_layer(path))) {
            found = index(static_cast<int>(row - row_at(parent).children.data()), 0, parent);
        }
    }
    return found;
}

QModelIndex ModuleModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, &row_at(parent).children[row]) : QModelIndex();
}

QModelIndex ModuleModel::parent(const QModelIndex& child) const {
    return child.isValid() ? parents_.at(&row_at(child)) : QModelIndex();
}

int ModuleModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(row_at(parent).children.size());
}

QString ModuleModel::text(const ModuleRow& row, int column) {
    switch (column) {
    case Name:
        return row.repeats > 1 ? QStringLiteral("%1  × %2").arg(qt(row.name)).arg(row.repeats) : qt(row.name);
    case Extents:
        return row.type ? qt(to_string(row.type->shape)) : QString();
    case Type:
        return row.type ? qt(name_of(row.type->dtype)) : QString();
    case Parameters:
        return row.parameters > 0 ? qt(format_count(row.parameters)) : QString();
    case Bytes:
        return row.bytes > 0 ? qt(format_bytes(row.bytes)) : QString();
    case Flops:
        return row.flops > 0 ? qt(format_flops(row.flops)) : QString();
    default:
        return row.repeats > 1 ? tr("%n like layer(s), summed here; the rows below are the first one's", nullptr,
                                    static_cast<int>(row.repeats))
                               : qt(row.detail);
    }
}

QVariant ModuleModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const ModuleRow& row = row_at(index);
    if (role == Qt::DisplayRole) {
        return text(row, index.column());
    }
    if (role == Qt::ToolTipRole && index.column() == Detail) {
        return QStringLiteral("<p>%1</p>").arg(text(row, Detail).toHtmlEscaped());
    }
    if (role == Qt::FontRole && row.kind == ModuleRow::Kind::Module && index.column() == Name) {
        QFont font;
        font.setBold(true);
        return font;
    }
    if (role == Qt::DecorationRole && row.kind != ModuleRow::Kind::Module && index.column() == Name) {
        return row.kind == ModuleRow::Kind::Parameter ? colors::green : colors::blue;
    }
    return role == Qt::TextAlignmentRole ? alignment(index.column()) : QVariant();
}

QVariant ModuleModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
    if (role == Qt::DisplayRole) {
        return QStringList{tr("Name"), tr("Shape"), tr("Dtype"),  tr("Parameters"),
                           tr("Size"), tr("Work"),  tr("Details")}
            .value(section);
    }
    return role == Qt::TextAlignmentRole ? alignment(section) : QVariant();
}

} // namespace vernier::views
