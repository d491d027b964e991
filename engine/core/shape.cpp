#include "engine/core/shape.h"

#include "engine/core/error.h"

#include <fmt/format.h>

namespace vernier {

Shape::Shape(std::vector<Index> extents) : extents_(std::move(extents)) {
    for (const Index extent : extents_) {
        if (extent < 0) {
            throw bad_input("shape {} has a negative extent", to_string(*this));
        }
        elements_ = checked_product(elements_, extent);
    }
}

Shape Shape::without_last() const {
    ensure(rank() > 0, "a scalar has no last axis");
    Shape shorter(std::vector<Index>(extents_.begin(), extents_.end() - 1));
    return is_ragged(rank() - 1) ? shorter : shorter.with_ragged(ragged_axis_, count_);
}

Shape Shape::with_appended(Index extent) const {
    std::vector<Index> extents = extents_;
    extents.push_back(extent);
    return Shape(std::move(extents)).with_ragged(ragged_axis_, count_);
}

Shape Shape::with_ragged(Index axis, Index Counts::* count) const {
    Shape shape = *this;
    shape.count_ = count;
    shape.ragged_axis_ = count != nullptr ? axis : 0;
    return shape;
}

Shape Shape::in_use(const Counts& counts) const {
    std::vector<Index> extents = extents_;
    if (is_ragged()) {
        extents[ragged_axis_] = counts.*count_;
    }
    return Shape(std::move(extents));
}

void PanelLayout::lay_out(std::span<const float> from, Index rows, Index columns, std::span<float> to) const {
    const Index length = of_rows ? columns : rows;
    const Index across_stride = of_rows ? columns : 1;
    const Index along_stride = of_rows ? 1 : columns;
    float* next = to.data();
    for (Index first = 0; first < (of_rows ? rows : columns); first += width) {
        for (Index along = 0; along < length; ++along) {
            for (Index across = first; across < first + width; ++across) {
                *next++ = from[across * across_stride + along * along_stride];
            }
        }
    }
}

Index TensorType::bytes() const {
    const Index unscaled = bytes_for(dtype, shape.elements());
    return is_scaled(dtype) ? scale_offset(unscaled) + scale_bytes : unscaled;
}

std::string to_string(const Shape& shape) {
    std::string text;
    for (Index axis = 0; axis < shape.rank(); ++axis) {
        text += fmt::format("{}{}{}", axis > 0 ? ", " : "", shape.is_ragged(axis) ? "≤" : "", shape[axis]);
    }
    return "[" + text + "]";
}

std::string to_string(const TensorType& type) {
    const std::string plain = fmt::format("{}{}", name_of(type.dtype), to_string(type.shape));
    const auto [width, of_rows] = type.panels;
    return type.panels ? fmt::format("{} in panels of {} {}", plain, width, of_rows ? "rows" : "columns") : plain;
}

} // namespace vernier
