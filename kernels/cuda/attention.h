#pragma once

// What the kernels of flash attention share. A block owns some tokens of one head, 16 for each warp, and streams the
// tokens that they meet through shared memory, so scores exist only as tiles in registers. A wide head is cut into
// slices of columns, each with a block of its own that works out the scores again: no head is too wide for the
// registers.

#include "kernels/cuda/attention_tile.h"
#include "kernels/cuda/math.h"
#include "kernels/cuda/random.h"
#include "kernels/cuda/tiles.h"

namespace vernier::kernels::cuda {

constexpr int attention_threads = 4 * warp_size; ///< At most.
/// At least, on a multiprocessor. Left to itself, the assembler spills registers to make room for one more.
constexpr int blocks_at_once = 2;

/// An AttentionTile, as constants.
template <Format F, int Depth>
struct Tiling {
    using Element = ElementOf<F>;
    static constexpr Format format = F;
    static constexpr int tokens = AttentionTile(F, Depth).tokens;
    static constexpr int columns = AttentionTile(F, Depth).columns;
    /// The usual heads take one slice, and then every offset into their tiles is a constant.
    static constexpr bool is_one_slice = size_of(F) == 2 && Depth == 64;

    /// The first tile in shared memory.
    __device__ static Tile<Element> first_tile(const Attention& a) {
        return {shared_memory<Element>(), is_one_slice ? columns : AttentionTile(F, Depth).width(a.depth)};
    }

    /// This warp's rows of `mine`, times the transpose of the streamed tile.
    __device__ __forceinline__ static Fragments<tokens> products(const Attention& a, const Tile<Element>& mine,
                                                                 const Tile<Element>& streamed) {
        return times_transposed<F, tokens>(mine.from(warp() * warp_rows), streamed, is_one_slice ? columns : a.depth);
    }
};

/// Calls `body(Tiling<...>{})` with the one for these heads.
template <class Body>
void with_tiling(const Attention& a, Body body) {
    const auto by_depth = [&]<Format F>() {
        a.depth <= 64 ? body(Tiling<F, 64>{}) : (a.depth <= 256 ? body(Tiling<F, 128>{}) : body(Tiling<F, 512>{}));
    };
    switch (a.q.format) {
    case Format::BF16:
        return by_depth.template operator()<Format::BF16>();
    case Format::F16:
        return by_depth.template operator()<Format::F16>();
    case Format::TF32:
        return body(Tiling<Format::TF32, 64>{});
    default:
        return body(Tiling<Format::F32, 64>{});
    }
}

/// A block for each share of `heads` heads in each sequence.
inline Grid attention_grid(const Attention& a, int heads, bool backward) {
    const Index slices = ceil_div(a.depth, AttentionTile(a.q.format, a.depth).columns);
    return {Index{a.batch} * heads * ceil_div(a.tokens, Index{a.warps} * warp_rows) * slices, a.warps * warp_size,
            attention_shared_bytes(a.q.format, a.depth, a.warps, backward)};
}

/// This block's share.
struct Share {
    int sequence, head;
    int first, tokens; ///< The last share of a sequence reaches past its end.
    int first_column;

    /// Under a causal mask, late queries and early keys have the most work, so their blocks start first.
    __device__ Share(const Attention& a, int heads, int columns, bool late_first) : tokens(a.warps * warp_rows) {
        const int slices = (a.depth + columns - 1) / columns;
        const int shares = (a.tokens + tokens - 1) / tokens;
        const auto index = static_cast<int>(blockIdx.x);
        const int share = index / slices % shares;
        first_column = index % slices * columns;
        first = (late_first ? shares - 1 - share : share) * tokens;
        head = index / slices / shares % heads;
        sequence = index / slices / shares / heads;
    }

    [[nodiscard]] __device__ int first_of_warp() const { return first + warp() * warp_rows; }
    /// The token of one of this lane's two rows.
    [[nodiscard]] __device__ int token(int which) const { return first_of_warp() + Fragments<8>::row(which); }
};

/// One head of a [batch, tokens, heads, width] tensor, as [tokens, width].
__device__ inline Matrix head_of(const Attention& a, const Address& tensor, int sequence, int head, int heads,
                                 int width) {
    return {tensor + (Index{sequence} * a.tokens * heads + head) * width, a.tokens, width, Index{heads} * width};
}

/// Where a query head's first token is among the log-sum-exps.
__device__ inline Index first_row_of(const Attention& a, int sequence, int head) {
    return (Index{sequence} * a.heads + head) * a.tokens;
}

/// The key of a query's row of dropout's mask, whose columns are counted as the keys lie. random_word() adds a column
/// to the key's low word, so that word takes the distance from where they would lie in a padded batch.
__device__ inline std::uint64_t dropout_key_of(const Attention& a, int sequence, int head, int query) {
    if (a.dropout.places == nullptr) {
        return row_key(a.dropout, first_row_of(a, sequence, head) + query);
    }
    const int place = a.dropout.places[Index{sequence} * a.tokens + least(query, a.tokens - 1)];
    const int column = place % a.dropout.row_tokens;
    const std::uint64_t key =
        row_key(a.dropout, Index{place - column} * a.heads + Index{head} * a.dropout.row_tokens + column);
    return key >> 32U << 32U | static_cast<std::uint32_t>(key + static_cast<std::uint32_t>(column - query));
}

__device__ inline bool sees(const Attention& a, int query, int key) {
    return static_cast<unsigned>(query - key) < static_cast<unsigned>(a.window);
}

/// Most tiles lie wholly within the mask, and need not apply it.
__device__ inline bool sees_all(const Attention& a, int first_query, int queries, int first_key, int keys) {
    return sees(a, first_query, first_key + keys - 1) && sees(a, first_query + queries - 1, first_key);
}

/// With positions: the first key of a query's record. A query past the end counts as the last.
__device__ inline int record_start(const Attention& a, int sequence, int query) {
    const int token = least(query, a.tokens - 1);
    const int position = a.positions[Index{sequence} * a.tokens + token];
    return token - least(position, token);
}

/// The first key that any query of a share sees. Each warp works it out for itself.
__device__ inline int first_key_of(const Attention& a, const Share& share) {
    const int in_window = most(share.first + 1 - a.window, 0);
    if (a.positions == nullptr) {
        return in_window;
    }
    int first = share.first;
    for (int i = lane(); i < share.tokens; i += warp_size) {
        first = least(first, record_start(a, share.sequence, share.first + i));
    }
    return most(in_window, across_lanes(first, [](int x, int y) { return least(x, y); }));
}

/// One past the last query that sees any key of a share.
__device__ inline int end_of_queries(const Attention& a, const Share& share) {
    const int end_of_keys = least(share.first + share.tokens, a.tokens);
    const int in_window = least(end_of_keys - 1 + a.window, a.tokens);
    if (a.positions == nullptr) {
        return in_window;
    }
    int end = end_of_keys;
    for (int query = end_of_keys + lane(); query < in_window; query += warp_size) {
        end = record_start(a, share.sequence, query) < end_of_keys ? query + 1 : end;
    }
    return across_lanes(end, [](int x, int y) { return most(x, y); });
}

/// Turns products into scores. The product is rounded by itself: a fused multiply-add would later subtract the peak,
/// which is rounded, from a score that is not, and among huge scores that difference alone can overflow the
/// exponential.
template <int N>
__device__ __forceinline__ void make_scores(const Attention& a, Fragments<N>& s) {
    s.for_each([&](int tile, int i, int) { s.at[tile][i] = __fmul_rn(s.at[tile][i], a.scale); });
    if (a.softcap > 0) {
        const float inverse = 1 / a.softcap;
        s.for_each([&](int tile, int i, int) { s.at[tile][i] = __fmul_rn(tanhf(s.at[tile][i] * inverse), a.softcap); });
    }
}

/// Calls `work(first_key, keys, values)` for each tile of keys that a share of queries sees. It takes four tiles' room
/// from `stages` on.
template <class T, class Work>
__device__ __forceinline__ void for_key_tiles(const Attention& a, const Share& share,
                                              const Tile<typename T::Element>& stages, Work work) {
    const int kv_head = share.head / (a.heads / a.kv_heads);
    const Matrix k = head_of(a, a.k, share.sequence, kv_head, a.parts * a.kv_heads, a.depth);
    const Matrix v = head_of(a, a.v, share.sequence, kv_head, a.parts * a.kv_heads, a.depth);
    const int begin = first_key_of(a, share);
    const int end = least(share.first + share.tokens, a.tokens);
    const auto keys = [&](int stage) { return stages.from(2 * stage * T::tokens); };
    const auto values = [&](int stage) { return keys(stage).from(T::tokens); };
    double_buffered((end - begin + T::tokens - 1) / T::tokens,
                    [&](int i, int stage) {
                        keys(stage).fetch(T::tokens, k, begin + i * T::tokens);
                        values(stage).fetch(T::tokens, v, begin + i * T::tokens);
                    },
                    [&](int i, int stage) { work(begin + i * T::tokens, keys(stage), values(stage)); });
}

/// Stores a warp's results to its tokens of a head. They pass through shared memory, which must be free, to become
/// rows.
template <int Columns>
__device__ __forceinline__ void store_share(const Matrix& head, const Share& share, const Fragments<Columns>& results) {
    const Tile<float> rows = Tile<float>{shared_memory<float>(), Columns}.from(warp() * warp_rows);
    results.for_each([&](int tile, int i, int which) {
        *rows.at(results.row(which), results.column(tile, i)) = results.at[tile][i];
    });
    __syncwarp();
    const int top = share.first_of_warp();
    store_tile(head.part(top, share.first_column, head.rows - top, head.columns - share.first_column), rows, warp_rows,
               lane(), warp_size);
    __syncwarp();
}

} // namespace vernier::kernels::cuda
