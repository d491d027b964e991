#include "views/precision/type_map_model.h"

#include "views/colors.h"
#include "views/qt_string.h"

#include <QFont>

namespace vernier::views {

TypeMapModel::Grid TypeMapModel::grid_of(const Plan& plan, Aspect aspect) {
    Grid grid;
    for (const Decision& decision : plan.decisions.all) {
        const Site& site = decision.site;
        if (site.aspect != aspect || (is_storage(aspect) && decision.shape.rank() == 0)) {
            continue;
        }
        const std::string layer = site.place.layer_path();
        const bool in_layer = !layer.empty() && site.name.starts_with(layer);
        const QString name = in_layer ? "*" + qt(site.name.substr(layer.size())) : qt(site.name);
        if (!grid.rows.contains(name)) {
            grid.rows.append(name);
        }
        const int column = in_layer ? static_cast<int>(site.place.layer().value_or(0)) + 1 : 0;
        grid.columns = std::max(grid.columns, column + 1);
        grid.cells[{static_cast<int>(grid.rows.indexOf(name)), column}] = &decision;
    }
    return grid;
}

void TypeMapModel::show(PlanPtr plan, Aspect aspect) {
    Grid grid = plan ? grid_of(*plan, aspect) : Grid{};
    const bool keeps_shape = grid.rows == grid_.rows && grid.columns == grid_.columns && grid.columns > 0;
    if (!keeps_shape) {
        beginResetModel();
    }
    plan_ = std::move(plan);
    grid_ = std::move(grid);
    if (keeps_shape) {
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    } else {
        endResetModel();
    }
}

const Decision* TypeMapModel::decision_at(const QModelIndex& index) const {
    const auto cell = grid_.cells.find({index.row(), index.column()});
    return cell == grid_.cells.end() ? nullptr : cell->second;
}

QItemSelection TypeMapModel::cells_of(const Pick& pick) const {
    QItemSelection cells;
    for (const auto& [place, decision] : grid_.cells) {
        if (pick.holds(decision->site)) {
            cells.select(index(place.first, place.second), index(place.first, place.second));
        }
    }
    return cells;
}

int TypeMapModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(grid_.rows.size());
}

int TypeMapModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : grid_.columns;
}

QVariant TypeMapModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole) {
        return {};
    }
    if (orientation == Qt::Vertical) {
        return grid_.rows.value(section);
    }
    return section == 0 ? tr("other") : QString::number(section - 1);
}

Qt::ItemFlags TypeMapModel::flags(const QModelIndex& index) const {
    return decision_at(index) != nullptr ? QAbstractTableModel::flags(index) : Qt::NoItemFlags;
}

QVariant TypeMapModel::data(const QModelIndex& index, int role) const {
    const Decision* decision = decision_at(index);
    if (decision == nullptr) {
        return {};
    }
    switch (role) {
    case Qt::DisplayRole:
        return qt(decision->type_name());
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignCenter);
    case Qt::BackgroundRole: {
        QColor color = color_of(decision->dtype);
        color.setAlpha(110);
        return color;
    }
    case Qt::FontRole: {
        QFont font;
        font.setUnderline(decision->source == Decision::Source::Pin);
        font.setItalic(decision->source == Decision::Source::Fixed);
        return font;
    }
    default:
        return {};
    }
}

} // namespace vernier::views
