// One kernel owns queries and another owns keys, and each rebuilds the weights from the log-sum-exp. That is seven
// products where a kernel with atomics needs five, but every sum has one owner, so the gradients are repeatable.

#include "kernels/cuda/attention.h"

namespace vernier::kernels::cuda {
namespace {

using Query = AttentionBackward::Query;

constexpr int lanes_per_query = 8;

__global__ void describe_queries(AttentionBackward p) {
    const Attention& a = p.heads;
    const Index rows = Index{a.batch} * a.tokens * a.heads;
    const Index row = grid_thread() / lanes_per_query;
    float sum = 0;
    for (int column = lane() % lanes_per_query * per_vector; row < rows && column < a.head_dim;
         column += lanes_per_query * per_vector) {
        const Vector out = load(p.out + (row * a.head_dim + column), a.head_dim - column);
        const Vector d_out = load(p.d_out + (row * a.depth + column), per_vector);
        sum += sum_of(per_vector, [&](int i) { return out[i] * d_out[i]; });
    }
    sum = across_lanes<lanes_per_query>(sum, Sum{});
    if (row < rows && lane() % lanes_per_query == 0) {
        const auto sequence = static_cast<int>(row / a.heads / a.tokens);
        const auto token = static_cast<int>(row / a.heads % a.tokens);
        const auto head = static_cast<int>(row % a.heads);
        const Index at = first_row_of(a, sequence, head) + token;
        p.queries[at] = {p.log_sum_exp[at], sum, dropout_key_of(a, sequence, head, token)};
    }
}

/// One element of a tile of scores.
struct Pair {
    int query, key;
    const Query& about;
};

/// Turns products into the weights that dropout left, and the weights' gradients into those of the products.
/// `pair_at(tile, i, which)` says where an element is. What few tiles or few models need is a pass of its own.
template <int N, class PairAt>
__device__ __forceinline__ void softmax_backward(const Attention& a, int sequence, Fragments<N>& s, Fragments<N>& d,
                                                 bool all_seen, PairAt pair_at) {
    make_scores(a, s);
    std::uint32_t kept = 0; // A bit for each element.
    const auto drop = [&](Fragments<N>& x) {
        x.for_each(
            [&](int tile, int i, int) { x.at[tile][i] *= (kept >> (4 * tile + i) & 1U) != 0 ? a.dropout.scale : 0; });
    };
    if (a.dropout.threshold > 0) {
        s.for_each([&](int tile, int i, int which) {
            const Pair pair = pair_at(tile, i, which);
            kept |= is_kept(a.dropout, pair.about.dropout_key, pair.key) ? 1U << (4 * tile + i) : 0;
        });
        drop(d);
    }
    d.for_each([&](int tile, int i, int which) {
        d.at[tile][i] = (d.at[tile][i] - pair_at(tile, i, which).about.expected) * a.scale;
    });
    if (a.softcap > 0) {
        const float inverse_square = 1 / (a.softcap * a.softcap);
        d.for_each([&](int tile, int i, int) { d.at[tile][i] *= 1 - s.at[tile][i] * s.at[tile][i] * inverse_square; });
    }
    s.for_each([&](int tile, int i, int which) {
        // Rounding can leave a huge score above its log-sum-exp, but no weight is above 1.
        const float excess = s.at[tile][i] - pair_at(tile, i, which).about.log_sum_exp;
        s.at[tile][i] = fast_exp(excess > 0 ? 0 : excess);
        d.at[tile][i] *= s.at[tile][i];
    });
    if (!all_seen) {
        s.for_each([&](int tile, int i, int which) {
            if (const Pair pair = pair_at(tile, i, which); !sees(a, pair.query, pair.key)) {
                s.at[tile][i] = d.at[tile][i] = 0;
            }
        });
    }
    if (a.positions != nullptr) {
        s.for_each([&](int tile, int i, int which) {
            if (const Pair pair = pair_at(tile, i, which); pair.key < record_start(a, sequence, pair.query)) {
                s.at[tile][i] = d.at[tile][i] = 0;
            }
        });
    }
    if (a.dropout.threshold > 0) {
        drop(s);
    }
}

template <class T>
__global__ void __launch_bounds__(attention_threads, blocks_at_once) query_gradients(AttentionBackward p) {
    using Operand = Tile<typename T::Element>;
    const Attention& a = p.heads;
    const Share share(a, a.heads, T::columns, true);
    const Operand queries = T::first_tile(a);
    const Operand d_out = queries.from(share.tokens);
    queries.fetch(share.tokens, head_of(a, a.q, share.sequence, share.head, a.parts * a.heads, a.depth), share.first);
    d_out.fetch(share.tokens, head_of(a, p.d_out, share.sequence, share.head, a.heads, a.depth), share.first);
    const Query* of_head = p.queries + first_row_of(a, share.sequence, share.head);
    const Query mine[2] = {of_head[least(share.token(0), a.tokens - 1)], of_head[least(share.token(1), a.tokens - 1)]};

    Fragments<T::columns> dq;
    for_key_tiles<T>(a, share, d_out.from(share.tokens), [&](int first_key, Operand keys, Operand values) {
        auto s = T::products(a, queries, keys);
        auto d = T::products(a, d_out, values);
        const bool all_seen = sees_all(a, share.first_of_warp(), warp_rows, first_key, T::tokens);
        softmax_backward(a, share.sequence, s, d, all_seen, [&](int tile, int i, int which) {
            return Pair{share.token(which), first_key + s.column(tile, i), mine[which]};
        });
        add_product<T::format>(dq, d, keys.from(0, share.first_column));
    });
    store_share(head_of(a, p.dq, share.sequence, share.head, a.parts * a.heads, a.head_dim), share, dq);
}

/// The tiles of queries that see a share of keys, for each query head of its group in turn. Past the end of the
/// sequence they are zeros, and add nothing to either gradient.
template <class T>
class QueryTiles {
public:
    using Operand = Tile<typename T::Element>;

    /// It takes the shared memory from `stages` on.
    __device__ QueryTiles(const Attention& a, const Share& share, const Operand& stages)
        : stages_(stages),
          first_(share.first),
          group_(a.heads / a.kv_heads),
          per_head_((end_of_queries(a, share) - first_ + T::tokens - 1) / T::tokens) {}

    [[nodiscard]] __device__ int count() const { return group_ * per_head_; }
    [[nodiscard]] __device__ int first_query(int tile) const { return first_ + tile % per_head_ * T::tokens; }
    [[nodiscard]] __device__ Operand queries(int stage) const { return stages_.from(2 * stage * T::tokens); }
    [[nodiscard]] __device__ Operand d_out(int stage) const { return queries(stage).from(T::tokens); }
    [[nodiscard]] __device__ Query* about(int stage) const {
        return reinterpret_cast<Query*>(queries(2).data) + stage * T::tokens;
    }

    __device__ void fetch(const AttentionBackward& p, const Share& share, int tile, int stage) const {
        const Attention& a = p.heads;
        const int head = share.head * group_ + tile / per_head_;
        const int top = first_query(tile);
        queries(stage).fetch(T::tokens, head_of(a, a.q, share.sequence, head, a.parts * a.heads, a.depth), top);
        d_out(stage).fetch(T::tokens, head_of(a, p.d_out, share.sequence, head, a.heads, a.depth), top);
        const Query* of_head = p.queries + first_row_of(a, share.sequence, head);
        for (int i = thread(); i < T::tokens; i += threads()) {
            copy_async(about(stage) + i, of_head + least(top + i, a.tokens - 1), top + i < a.tokens);
        }
    }

private:
    Operand stages_;
    int first_, group_, per_head_;
};

/// Its tiles of scores are transposed: a row is a key.
template <class T>
__global__ void __launch_bounds__(attention_threads, blocks_at_once) key_gradients(AttentionBackward p) {
    using Operand = Tile<typename T::Element>;
    const Attention& a = p.heads;
    const Share share(a, a.kv_heads, T::columns, false);
    const Operand keys = T::first_tile(a);
    const Operand values = keys.from(share.tokens);
    keys.fetch(share.tokens, head_of(a, a.k, share.sequence, share.head, a.parts * a.kv_heads, a.depth), share.first);
    values.fetch(share.tokens, head_of(a, a.v, share.sequence, share.head, a.parts * a.kv_heads, a.depth), share.first);

    const QueryTiles<T> tiles(a, share, values.from(share.tokens));
    Fragments<T::columns> dk;
    Fragments<T::columns> dv;
    double_buffered(
        tiles.count(), [&](int index, int stage) { tiles.fetch(p, share, index, stage); },
        [&](int index, int stage) {
            auto s = T::products(a, keys, tiles.queries(stage));
            auto d = T::products(a, values, tiles.d_out(stage));
            const int first_query = tiles.first_query(index);
            const bool all_seen = sees_all(a, first_query, T::tokens, share.first_of_warp(), warp_rows);
            softmax_backward(a, share.sequence, s, d, all_seen, [&](int tile, int i, int which) {
                const int column = s.column(tile, i);
                return Pair{first_query + column, share.token(which), tiles.about(stage)[column]};
            });
            add_product<T::format>(dv, s, tiles.d_out(stage).from(0, share.first_column));
            add_product<T::format>(dk, d, tiles.queries(stage).from(0, share.first_column));
        });
    store_share(head_of(a, p.dk, share.sequence, share.head, a.parts * a.kv_heads, a.head_dim), share, dk);
    store_share(head_of(a, p.dv, share.sequence, share.head, a.parts * a.kv_heads, a.head_dim), share, dv);
}

} // namespace

template <>
void enqueue(const AttentionBackward& arguments, cudaStream_t stream) {
    const Attention& a = arguments.heads;
    launch(describe_queries, {ceil_div(Index{a.batch} * a.tokens * a.heads * lanes_per_query, block_threads)}, stream,
           arguments);
    with_tiling(a, [&](auto tiling) {
        launch(query_gradients<decltype(tiling)>, attention_grid(a, a.heads, true), stream, arguments);
        launch(key_gradients<decltype(tiling)>, attention_grid(a, a.kv_heads, true), stream, arguments);
    });
}

} // namespace vernier::kernels::cuda
