#pragma once

#include "engine/results/numerics_record.h"

#include <QAbstractTableModel>

namespace vernier::views {

/// The tensors of one probed step, a row each.
class NumericsModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Name, Type, Largest, Underflowed, Overflowed, NonFinite, RoundedAway, Columns };
    /// A cell's value as a number, where it has one.
    static constexpr int sort_role = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    void set_tensors(std::vector<TensorNumerics> tensors);
    [[nodiscard]] const TensorNumerics& tensor(int row) const { return tensors_.at(row); }

    /// Whether a column of numbers has none but zeros.
    [[nodiscard]] bool is_blank(int column) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    std::vector<TensorNumerics> tensors_;
};

} // namespace vernier::views
