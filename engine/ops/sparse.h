#pragma once

// The 2:4 format. A weight is [out, in], and each group of four along `in` keeps two. Its packed form is the kept
// values, [out, in / 2], and int32 metadata, [out, ceil(in / 32)]. Nibble g of word w, lowest first, describes group
// 8w + g: it is i0 + 4 * i1, where i0 < i1 are the places that are kept. Groups past the end are 0x4.

// The ops of 2:4 sparsity, on the format of sparse_pattern.h. They join a graph after autodiff, so none has a gradient.

#include "engine/core/shape.h"
#include "engine/graph/builder.h"

#include <array>
#include <span>

namespace vernier::ops {

/// The extents of a 2:4 weight, and how its dense form is stored.
struct SparseLayout {
    static constexpr Index group_size = 4;
    static constexpr Index groups_per_word = 8;

    Index out;
    Index in;
    bool transposed; ///< Stored [in, out].

    /// Throws an Error unless `stored` is a matrix of whole groups.
    SparseLayout(const Shape& stored, bool is_transposed);

    [[nodiscard]] Index groups() const { return in / group_size; }
    [[nodiscard]] Index words() const { return ceil_div(groups(), groups_per_word); }
    [[nodiscard]] Shape values_shape() const { return {out, in / 2}; }
    [[nodiscard]] TensorType metadata_type() const { return {DType::I32, {out, words()}}; }
    /// Where an element of the [out, in] weight is stored.
    [[nodiscard]] Index offset(Index row, Index column) const {
        return transposed ? column * out + row : row * in + column;
    }
};

/// Which elements of a weight are kept: its metadata, on the host.
class SparsePattern {
public:
    using Group = std::array<double, SparseLayout::group_size>;

    /// Keeps the first two of each group.
    explicit SparsePattern(const SparseLayout& layout);
    /// From a reference's operand.
    SparsePattern(const SparseLayout& layout, std::span<const double> metadata);

    /// Keeps the two largest magnitudes. Ties go to the lower index, and NaN counts as largest.
    void choose(Index row, Index group, const Group& values);

    /// The column of a row's `kept`-th packed value.
    [[nodiscard]] Index column_of(Index row, Index kept) const {
        const auto word = static_cast<std::uint32_t>(words_[row * words_per_row_ + kept / kept_per_word]);
        return kept / 2 * SparseLayout::group_size + (word >> (kept % kept_per_word * 2) & 3U);
    }
    [[nodiscard]] bool keeps(Index row, Index column) const {
        const Index first = column / SparseLayout::group_size * 2;
        return column_of(row, first) == column || column_of(row, first + 1) == column;
    }
    [[nodiscard]] std::span<const std::int32_t> metadata() const { return words_; }

private:
    static constexpr Index kept_per_word = 2 * SparseLayout::groups_per_word;

    Index words_per_row_;
    std::vector<std::int32_t> words_;
};

/// (weight) -> values, metadata. It keeps the two largest magnitudes of each four. Ties go to the lower index, and NaN
/// counts as largest.
struct SparsePack final : Op {
    bool transposed; ///< The weight is stored [in, out].

    explicit SparsePack(bool is_transposed) : transposed(is_transposed) {}

    [[nodiscard]] std::string_view name() const override { return "sparse_pack"; }
    [[nodiscard]] std::string attributes() const override { return transposed ? "transposed" : ""; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (x, metadata) -> x with the dropped elements zero, even those that were not finite. x is shaped like the weight.
struct SparseMask final : Op {
    bool transposed; ///< x is stored [in, out].

    explicit SparseMask(bool is_transposed) : transposed(is_transposed) {}

    [[nodiscard]] std::string_view name() const override { return "sparse_mask"; }
    [[nodiscard]] std::string attributes() const override { return transposed ? "transposed" : ""; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& /*inputs*/) const override { return {{0, 0}}; }
    void reference(const ReferenceCall& call) const override;
};

/// (x [..., in], values, metadata) -> x times the weight's transpose, [..., out].
struct SparseMatMul final : Op {
    [[nodiscard]] std::string_view name() const override { return "sparse_matmul"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    /// Those that are done: half of the dense product's.
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override { return {0, 1}; }
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
