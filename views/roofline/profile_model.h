#pragma once

#include "engine/results/profile.h"

#include <QAbstractTableModel>

namespace vernier::views {

/// A profile's ops or modules as it ranks them, beside the same ones of the profile before it.
class ProfileModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// The last two are there only if there is a profile before.
    enum Column : std::uint8_t { Name, When, Roof, Recoverable, Flops, Bytes, Seconds, Before, Change, Columns };
    /// A cell's value as a number, where it has one.
    static constexpr int number_role = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    void set_rows(std::vector<ProfileRow> rows, std::vector<ProfileRow> before);
    [[nodiscard]] const ProfileRow& row(int index) const { return rows_.at(index); }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    [[nodiscard]] static QString words_of(const ProfileRow& row, int column);
    [[nodiscard]] std::optional<double> number_of(const ProfileRow& row, int column) const;

    std::vector<ProfileRow> rows_;
    std::vector<ProfileRow> before_;
};

} // namespace vernier::views
