#include "views/numerics/numerics_model.h"

#include "views/colors.h"
#include "views/qt_string.h"

namespace vernier::views {
namespace {

double number_of(const TensorNumerics& tensor, int column) {
    switch (column) {
    case NumericsModel::Largest:
        return tensor.largest;
    case NumericsModel::Underflowed:
        return tensor.share(tensor.losses.underflowed);
    case NumericsModel::Overflowed:
        return tensor.share(tensor.losses.overflowed);
    case NumericsModel::NonFinite:
        return tensor.share(tensor.non_finite);
    default:
        return tensor.share_rounded_away().value_or(0);
    }
}

} // namespace

void NumericsModel::set_tensors(std::vector<TensorNumerics> tensors) {
    beginResetModel();
    tensors_ = std::move(tensors);
    endResetModel();
}

bool NumericsModel::is_blank(int column) const {
    return std::ranges::none_of(tensors_, [column](const TensorNumerics& each) { return number_of(each, column) > 0; });
}

int NumericsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(tensors_.size());
}

int NumericsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : Columns;
}

QVariant NumericsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal) {
        return {};
    }
    return QStringList{tr("Tensor"),   tr("Type"),       tr("Largest"),     tr("Underflow"),
                       tr("Overflow"), tr("Not finite"), tr("Updates lost")}
        .at(section);
}

QVariant NumericsModel::data(const QModelIndex& index, int role) const {
    const TensorNumerics& row = tensor(index.row());
    if (index.column() < Largest) {
        if (role == Qt::DecorationRole && index.column() == Type) {
            return color_of(row.dtype);
        }
        return role == Qt::DisplayRole || role == sort_role ? qt(index.column() == Name ? row.name : name_of(row.dtype))
                                                            : QVariant();
    }
    const double number = number_of(row, index.column());
    switch (role) {
    case sort_role:
        return number;
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::DisplayRole:
        if (index.column() == Largest) {
            return row.non_finite < row.elements ? QString::number(number, 'g', 3) : QStringLiteral("–");
        }
        return number > 0 ? QString::number(100 * number, 'g', 3) + '%' : QString();
    default:
        return {};
    }
}

} // namespace vernier::views
