#pragma once

#include <QAbstractTableModel>

#include <vector>

namespace vernier::views {

/// A small table of plain values, whose numbers are set to the right.
class ValueTable : public QAbstractTableModel {
    Q_OBJECT

public:
    ValueTable(QStringList headings, QObject* parent);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

protected:
    void set_values(std::vector<QVariantList> values);

private:
    QStringList headings_;
    std::vector<QVariantList> values_;
};

} // namespace vernier::views
