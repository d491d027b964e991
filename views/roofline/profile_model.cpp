#include "views/roofline/profile_model.h"

#include "engine/core/units.h"
#include "views/qt_string.h"
#include "views/words.h"

#include <fmt/core.h>

namespace vernier::views {
namespace {

QString text_of(double number, int column) {
    switch (column) {
    case ProfileModel::Flops:
        return qt(format_flops(number));
    case ProfileModel::Bytes:
        return qt(format_bytes(static_cast<Index>(number)));
    case ProfileModel::Change:
        return qt(fmt::format("{:+.1f}%", 100 * number));
    default:
        return qt(format_seconds(number));
    }
}

} // namespace

void ProfileModel::set_rows(std::vector<ProfileRow> rows, std::vector<ProfileRow> before) {
    beginResetModel();
    rows_ = std::move(rows);
    before_ = std::move(before);
    endResetModel();
}

int ProfileModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int ProfileModel::columnCount(const QModelIndex& parent) const {
    const int columns = before_.empty() ? Before : Columns;
    return parent.isValid() ? 0 : columns;
}

QVariant ProfileModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal) {
        return {};
    }
    return QStringList{tr("Name"),
                       tr("Phase"),
                       tr("Roof"),
                       Words::predicted(tr("Recoverable")),
                       Words::predicted(tr("FLOPs")),
                       Words::predicted(tr("Bytes")),
                       tr("Time"),
                       tr("Before"),
                       tr("Change")}
        .value(section);
}

QVariant ProfileModel::data(const QModelIndex& index, int role) const {
    if (index.column() < Recoverable) {
        return role == Qt::DisplayRole ? words_of(row(index.row()), index.column()) : QVariant();
    }
    const std::optional<double> number = number_of(row(index.row()), index.column());
    if (!number) {
        return {};
    }
    switch (role) {
    case number_role:
        return *number;
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::DisplayRole:
        return text_of(*number, index.column());
    default:
        return {};
    }
}

QString ProfileModel::words_of(const ProfileRow& row, int column) {
    if (column == Name) {
        const QString name = row.name().empty() ? tr("(no module)") : qt(row.name());
        return Words::emulated(name, row.emulated);
    }
    if (column == Roof) {
        return QStringList{{}, tr("compute"), qt(row.level), tr("launch")}.at(static_cast<int>(row.limit));
    }
    if (row.op.empty()) {
        return tr("all");
    }
    return row.recomputed ? tr("recomputed")
                          : QStringList{tr("forward"), tr("backward"), tr("optimizer")}.at(static_cast<int>(row.phase));
}

std::optional<double> ProfileModel::number_of(const ProfileRow& row, int column) const {
    if (column < Before) {
        const std::array numbers{row.recoverable_seconds, row.cost.flops, row.cost.bytes, row.seconds};
        return numbers.at(column - Recoverable);
    }
    const auto before = std::ranges::find(before_, row.identity(), &ProfileRow::identity);
    if (before == before_.end()) {
        return std::nullopt;
    }
    return column == Before ? before->seconds : row.seconds / before->seconds - 1;
}

} // namespace vernier::views
