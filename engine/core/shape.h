#pragma once

#include "engine/core/dtype.h"

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace vernier {

/// How much of a ragged plan one run uses.
struct Counts {
    Index tokens = 0;
    Index targets = 0; ///< The tokens that carry a loss.
    /// Where sequences share their start, which is among the tokens once: their lengths added up.
    Index sequence_tokens = 0;

    auto operator<=>(const Counts&) const = default;
};

/// The extents of a dense, row-major tensor. No extents means a scalar.
///
/// One axis may be ragged: its extent is then a capacity. In each run the tensor has one of the run's Counts in that
/// place, and lies densely at the start of its memory.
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

    [[nodiscard]] Shape with_ragged(Index axis, Index Counts::* count) const;
    [[nodiscard]] bool is_ragged() const { return count_ != nullptr; }
    [[nodiscard]] bool is_ragged(Index axis) const { return is_ragged() && axis == ragged_axis_; }
    /// Null unless it is ragged.
    [[nodiscard]] Index Counts::* count() const { return count_; }
    [[nodiscard]] Index capacity() const { return extents_.at(ragged_axis_); }
    /// What it is in one run, which is not ragged.
    [[nodiscard]] Shape in_use(const Counts& counts) const;

    bool operator==(const Shape&) const = default;

private:
    std::vector<Index> extents_;
    Index elements_ = 1;
    Index Counts::* count_ = nullptr;
    Index ragged_axis_ = 0;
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
    [[nodiscard]] TensorType in_use(const Counts& counts) const { return {dtype, shape.in_use(counts), panels}; }

    bool operator==(const TensorType&) const = default;
};

/// "[4, 256]", or "[1, ≤512, 64]"
std::string to_string(const Shape& shape);
/// "fp32[4, 256]", or "fp32[64, 256] in panels of 64 rows"
std::string to_string(const TensorType& type);

} // namespace vernier
