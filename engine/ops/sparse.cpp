#include "engine/ops/sparse.h"

#include "engine/ops/checks.h"

#include <algorithm>
#include <cmath>

namespace vernier::ops {
namespace {

bool is_larger(double a, double b) {
    return !std::isnan(b) && (std::isnan(a) || std::abs(a) > std::abs(b));
}

std::uint32_t nibble_for(const SparsePattern::Group& values) {
    std::uint32_t first = 0;
    std::uint32_t second = 1;
    for (std::uint32_t i = 1; i < values.size(); ++i) {
        if (is_larger(values[i], values[first])) {
            second = first;
            first = i;
        } else if (is_larger(values[i], values[second])) {
            second = i;
        }
    }
    return std::min(first, second) + 4 * std::max(first, second);
}

SparseLayout layout_of_product(const Types& inputs) {
    return {{inputs[1].shape.rows(), inputs[0].shape.columns()}, false};
}

/// Calls `visit(row, column, packed)` for each kept element, where `packed` is its index among the values.
template <class Visit>
void for_each_kept(const SparseLayout& layout, const SparsePattern& pattern, const Visit& visit) {
    for (Index row = 0; row < layout.out; ++row) {
        for (Index kept = 0; kept < layout.in / 2; ++kept) {
            visit(row, pattern.column_of(row, kept), row * layout.in / 2 + kept);
        }
    }
}

} // namespace

SparseLayout::SparseLayout(const Shape& stored, bool is_transposed)
    : out(is_transposed ? stored.columns() : stored.rows()),
      in(is_transposed ? stored.rows() : stored.columns()),
      transposed(is_transposed) {
    require(stored.rank() == 2, "2:4 sparsity needs a matrix, not {}", to_string(stored));
    require(in % group_size == 0, "2:4 sparsity needs a multiple of 4 input features, and there are {}", in);
}

SparsePattern::SparsePattern(const SparseLayout& layout)
    : words_per_row_(layout.words()), words_(layout.out * words_per_row_, 0x44444444) {}

SparsePattern::SparsePattern(const SparseLayout& layout, std::span<const double> metadata) : SparsePattern(layout) {
    std::ranges::transform(metadata, words_.begin(), [](double word) { return static_cast<std::int32_t>(word); });
}

void SparsePattern::choose(Index row, Index group, const Group& values) {
    std::int32_t& word = words_[row * words_per_row_ + group / SparseLayout::groups_per_word];
    const Index shift = group % SparseLayout::groups_per_word * 4;
    const std::uint32_t others = static_cast<std::uint32_t>(word) & ~(0xFU << shift);
    word = static_cast<std::int32_t>(others | nibble_for(values) << shift);
}

Types SparsePack::infer(const Types& inputs) const {
    const TensorType weight = require_alike(inputs, 1);
    const SparseLayout layout(weight.shape, transposed);
    return {{weight.dtype, layout.values_shape()}, layout.metadata_type()};
}

void SparsePack::reference(const ReferenceCall& call) const {
    const SparseLayout layout(call.types.inputs[0].shape, transposed);
    const auto weight = [&](Index row, Index column) { return call.inputs[0][layout.offset(row, column)]; };
    SparsePattern pattern(layout);
    for (Index row = 0; row < layout.out; ++row) {
        for (Index group = 0; group < layout.groups(); ++group) {
            const Index i = group * SparseLayout::group_size;
            pattern.choose(row, group, {weight(row, i), weight(row, i + 1), weight(row, i + 2), weight(row, i + 3)});
        }
    }
    for_each_kept(layout, pattern,
                  [&](Index row, Index column, Index packed) { call.outputs[0][packed] = weight(row, column); });
    std::ranges::copy(pattern.metadata(), call.outputs[1].begin());
}

Types SparseMask::infer(const Types& inputs) const {
    require_count(inputs, 2);
    require_floats(inputs[0]);
    require_type(inputs[1], SparseLayout(inputs[0].shape, transposed).metadata_type(), "the metadata");
    return {inputs[0]};
}

void SparseMask::reference(const ReferenceCall& call) const {
    const SparseLayout layout(call.types.inputs[0].shape, transposed);
    for_each_kept(layout, {layout, call.inputs[1]}, [&](Index row, Index column, Index /*packed*/) {
        call.outputs[0][layout.offset(row, column)] = call.inputs[0][layout.offset(row, column)];
    });
}

Types SparseMatMul::infer(const Types& inputs) const {
    require_count(inputs, 3);
    const TensorType& x = inputs[0];
    require_floats(x);
    const SparseLayout layout = layout_of_product(inputs);
    require_type(inputs[1], {x.dtype, layout.values_shape()}, "the values");
    require_type(inputs[2], layout.metadata_type(), "the metadata");
    return {{x.dtype, x.shape.with_columns(layout.out)}};
}

double SparseMatMul::flops(const Signature& types) const {
    return 2 * static_cast<double>(types.inputs[0].shape.rows()) * elements(types.inputs[1]);
}

void SparseMatMul::reference(const ReferenceCall& call) const {
    const SparseLayout layout = layout_of_product(call.types.inputs);
    const SparsePattern pattern(layout, call.inputs[2]);
    for (Index token = 0; token < call.types.inputs[0].shape.rows(); ++token) {
        const auto x = call.inputs[0].subspan(token * layout.in);
        const auto y = call.outputs[0].subspan(token * layout.out);
        for_each_kept(layout, pattern,
                      [&](Index row, Index column, Index packed) { y[row] += x[column] * call.inputs[1][packed]; });
    }
}

} // namespace vernier::ops
