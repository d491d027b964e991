#pragma once

#include "views/document/focus.h"

#include <QAbstractTableModel>
#include <QItemSelection>

namespace vernier::views {

/// One aspect of a plan's types: a row for each tensor of a layer, and a column for each layer. Column 0 is for what is
/// outside the layers.
class TypeMapModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// If the rows and columns stay the same, so does a view's selection.
    void show(PlanPtr plan, Aspect aspect);
    /// Null for an empty cell.
    [[nodiscard]] const Decision* decision_at(const QModelIndex& index) const;
    [[nodiscard]] QItemSelection cells_of(const Pick& pick) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    struct Grid {
        QStringList rows;
        int columns = 0;
        std::map<std::pair<int, int>, const Decision*> cells; ///< By row and column.
    };

    [[nodiscard]] static Grid grid_of(const Plan& plan, Aspect aspect);

    PlanPtr plan_;
    Grid grid_;
};

} // namespace vernier::views
