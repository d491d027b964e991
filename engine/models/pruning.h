#pragma once

#include "engine/nn/decoder_config.h"
#include "engine/ops/sparse.h"
#include "engine/passes/sparsity.h"
#include "engine/runtime/transfer.h"

namespace vernier {

/// 2:4 sparsity for the linear layers of the blocks. Throws an Error that names a weight which cannot have it.
Sparsity prune_projections(const DecoderConfig& config, bool gemm);

/// A weight on its way to the device, with the two smaller of each four zeroed. They are judged in fp32, so every
/// policy has the same mask.
class PrunedWeight {
public:
    /// Reads the whole of `dense`, a few rows at a time.
    PrunedWeight(const ops::SparseLayout& layout, BlockSource dense);

    [[nodiscard]] std::span<const std::int32_t> metadata() const { return pattern_.metadata(); }
    /// As a BlockSource does.
    void read(Index first, DType dtype, std::span<std::byte> to) const;

private:
    ops::SparseLayout layout_;
    BlockSource dense_;
    ops::SparsePattern pattern_;
};

} // namespace vernier
