#pragma once

// This header needs no toolkit, since planning reads it.

#include "kernels/common/types.h"

namespace vernier::kernels::cuda {

/// The tokens that attention streams past its own at a time, and the columns of the results that one block computes.
/// With the fewest tokens, a head of 512 in 16 bits just fits the 99 KiB of an RTX GPU.
struct AttentionTile {
    int tokens, columns;

    constexpr AttentionTile(Format format, int depth)
        : tokens(size_of(format) == 4 || depth > 256 ? 16 : (depth <= 64 ? 64 : 32)),
          columns(size_of(format) == 4 || depth <= 64 ? 64 : 128) {}

    /// Of a head in shared memory, where it is padded to whole slices.
    [[nodiscard]] constexpr int width(int depth) const { return (depth + columns - 1) / columns * columns; }
};

/// A block first holds its own 16 tokens a warp (of two tensors, in the backward pass) and two stages of two streamed
/// tiles, each row padded by 16 bytes. Its fp32 results later take the same memory.
constexpr Index attention_shared_bytes(Format format, int depth, int warps, bool backward) {
    const AttentionTile tile(format, depth);
    const Index rows = (backward ? 2 : 1) * 16 * warps + 4 * tile.tokens;
    const Index operands = rows * (tile.width(depth) * size_of(format) + 16) + (backward ? 2 * tile.tokens * 16 : 0);
    const Index results = Index{16} * warps * (tile.columns + 4) * 4;
    return operands > results ? operands : results;
}

} // namespace vernier::kernels::cuda
