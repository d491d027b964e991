#pragma once

#include "engine/core/dtype.h"

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace vernier {

/// The extents of a dense, row-major tensor. No extents means a scalar.
class Shape {
public:
    Shape() = default;
    Shape(std::initializer_list<Index> extents) : Shape(std::vector<Index>(extents)) {}
    /// Throws an Error if an extent is negative or the element count overflows.
    explicit Shape(std::vector<Index> extents);

    [[nodiscard]] Index rank() const { return std::ssize(extents_); }
    [[nodiscard]] Index elements() const { return elements_; }
    [[nodiscard]] Index operator[](Index axis) const { return extents_.at(axis); }
    [[nodiscard]] const std::vector<Index>& extents() const { return extents_; }

    /// Most ops see a tensor as a matrix: the last axis is its columns, and all others together are its rows.
    [[nodiscard]] Index columns() const { return extents_.empty() ? 1 : extents_.back(); }
    [[nodiscard]] Index rows() const { return elements_ == 0 ? 0 : elements_ / columns(); }

    [[nodiscard]] Shape without_last() const;
    [[nodiscard]] Shape with_appended(Index extent) const;
    [[nodiscard]] Shape with_columns(Index extent) const { return without_last().with_appended(extent); }

    bool operator==(const Shape&) const = default;

private:
    std::vector<Index> extents_;
    Index elements_ = 1;
};

/// How a matrix lies in memory if it is stored as a product reads it. Its columns, or its rows, are taken `width` at a
/// time, and each such panel is contiguous and has `width` consecutive elements for each place along the other axis.
struct PanelLayout {
    Index width = 0; ///< It divides that axis. Zero for an ordinary row-major tensor.
    bool of_rows = false;

    explicit operator bool() const { return width > 0; }
    /// Copies a row-major matrix into panels.
    void lay_out(std::span<const float> from, Index rows, Index columns, std::span<float> to) const;

    bool operator==(const PanelLayout&) const = default;
};

struct TensorType {
    DType dtype = DType::F32;
    Shape shape;
    PanelLayout panels; ///< Like the dtype, it says only how the value is stored. Only a constant fp32 weight has any.

    /// With its scale, if it has one.
    [[nodiscard]] Index bytes() const;

    bool operator==(const TensorType&) const = default;
};

/// "[4, 256]"
std::string to_string(const Shape& shape);
/// "fp32[4, 256]", or "fp32[64, 256] in panels of 64 rows"
std::string to_string(const TensorType& type);

} // namespace vernier
