#include "engine/models/pruning.h"

#include "engine/core/error.h"
#include "engine/nn/decoder.h"

#include <algorithm>

namespace vernier {
namespace {

ops::SparsePattern by_magnitude(const ops::SparseLayout& layout, const BlockSource& dense) {
    // A slab is the fewest stored rows that hold whole groups: one group of every output, or every group of one.
    const Index outputs = layout.transposed ? layout.out : 1;
    const Index groups = layout.transposed ? 1 : layout.groups();
    std::vector<float> slab(outputs * groups * ops::SparseLayout::group_size);
    ops::SparsePattern pattern(layout);
    for (Index i = 0; i * std::ssize(slab) < layout.out * layout.in; ++i) {
        dense(i * std::ssize(slab), DType::F32, std::as_writable_bytes(std::span(slab)));
        for (Index row = 0; row < outputs; ++row) {
            for (Index group = 0; group < groups; ++group) {
                const auto at = [&](Index place) {
                    return slab[layout.offset(row, group * ops::SparseLayout::group_size + place)];
                };
                pattern.choose(layout.transposed ? row : i, layout.transposed ? i : group,
                               {at(0), at(1), at(2), at(3)});
            }
        }
    }
    return pattern;
}

} // namespace

Sparsity prune_projections(const DecoderConfig& config, bool gemm) {
    Sparsity sparsity{.gemm = gemm};
    for (const ParameterSpec& spec : decoder_parameters(config)) {
        if (!spec.is_projection) {
            continue;
        }
        try {
            sparsity.transposed[spec.name] = ops::SparseLayout(spec.shape, config.weights_are_in_by_out).transposed;
        } catch (const Error& error) {
            throw error.at(spec.name);
        }
    }
    return sparsity;
}

PrunedWeight::PrunedWeight(const ops::SparseLayout& layout, BlockSource dense)
    : layout_(layout), dense_(std::move(dense)), pattern_(by_magnitude(layout_, dense_)) {}

void PrunedWeight::read(Index first, DType dtype, std::span<std::byte> to) const {
    if (is_block(dtype)) {
        std::vector<float> values(elements_in(dtype, std::ssize(to)));
        read(first, DType::F32, std::as_writable_bytes(std::span(values)));
        return convert(DType::F32, std::as_bytes(std::span(values)), dtype, to);
    }
    dense_(first, dtype, to);
    const Index size = size_of(dtype);
    const Index width = layout_.transposed ? layout_.out : layout_.in;
    Index row = first / width;
    Index column = first % width;
    for (Index byte = 0; byte < std::ssize(to); byte += size) {
        if (!(layout_.transposed ? pattern_.keeps(column, row) : pattern_.keeps(row, column))) {
            std::ranges::fill(to.subspan(byte, size), std::byte{0}); // Zero has the same bits in every dtype.
        }
        if (++column == width) {
            column = 0;
            ++row;
        }
    }
}

} // namespace vernier
