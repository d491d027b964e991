#pragma once

#include "views/document/focus.h"
#include "views/graph/module_tree.h"

#include <QAbstractItemModel>

#include <unordered_map>

namespace vernier::views {

/// A tree of ModuleRows, for the graph panel's table.
class ModuleModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Name, Extents, Type, Parameters, Bytes, Flops, Detail, ColumnCount };

    using QAbstractItemModel::QAbstractItemModel;

    void set_tree(ModuleRow root);
    [[nodiscard]] const ModuleRow& row_at(const QModelIndex& index) const;
    /// The pick's own row, or else the same one of another layer. Invalid if there is neither.
    [[nodiscard]] QModelIndex find(const Pick& pick) const;

    [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    [[nodiscard]] QModelIndex parent(const QModelIndex& child) const override;
    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& /*parent*/ = {}) const override { return ColumnCount; }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] static QString text(const ModuleRow& row, int column);
    void record_parents(const QModelIndex& parent);

    ModuleRow root_;
    std::unordered_map<const ModuleRow*, QModelIndex> parents_;
};

} // namespace vernier::views
