#include "kernels/cuda/attention.h"

#include <cfloat>

namespace vernier::kernels::cuda {
namespace {

/// The softmax of a lane's two queries over the keys so far. Each lane of a quad has the total of its own columns.
struct RunningSoftmax {
    float peak[2] = {-FLT_MAX, -FLT_MAX}; ///< Finite, so that a tile which hides every key gives zeros and not NaN.
    float total[2] = {};

    /// Turns scores into weights relative to the new peak, and brings the sums so far to that peak too.
    template <int N, int Columns>
    __device__ __forceinline__ void absorb(Fragments<N>& s, Fragments<Columns>& out) {
        float higher[2] = {peak[0], peak[1]};
        s.for_each([&](int tile, int i, int which) { higher[which] = fmaxf(higher[which], s.at[tile][i]); });
        float shrink[2];
        unrolled<2>([&](int which) {
            higher[which] = across_lanes<4>(higher[which], Max{});
            shrink[which] = fast_exp(peak[which] - higher[which]);
            peak[which] = higher[which];
            total[which] *= shrink[which];
        });
        s.for_each(
            [&](int tile, int i, int which) { total[which] += s.at[tile][i] = fast_exp(s.at[tile][i] - peak[which]); });
        out.for_each([&](int tile, int i, int which) { out.at[tile][i] *= shrink[which]; });
    }
};

template <class T>
__global__ void __launch_bounds__(attention_threads, blocks_at_once) attention_forward(AttentionForward p) {
    using Operand = Tile<typename T::Element>;
    const Attention& a = p.heads;
    const Share share(a, a.heads, T::columns, true);
    const Index first_row = first_row_of(a, share.sequence, share.head);
    const std::uint64_t row_keys[2] = {dropout_key_of(a, share.sequence, share.head, share.token(0)),
                                       dropout_key_of(a, share.sequence, share.head, share.token(1))};
    const Operand queries = T::first_tile(a);
    queries.fetch(share.tokens, head_of(a, a.q, share.sequence, share.head, a.parts * a.heads, a.depth), share.first);

    RunningSoftmax softmax;
    Fragments<T::columns> out;
    for_key_tiles<T>(a, share, queries.from(share.tokens), [&](int first_key, Operand keys, Operand values) {
        auto s = T::products(a, queries, keys);
        make_scores(a, s);
        if (!sees_all(a, share.first_of_warp(), warp_rows, first_key, T::tokens)) {
            s.for_each([&](int tile, int i, int which) {
                s.at[tile][i] = sees(a, share.token(which), first_key + s.column(tile, i)) ? s.at[tile][i] : -INFINITY;
            });
        }
        if (a.positions != nullptr) {
            const int starts[2] = {record_start(a, share.sequence, share.token(0)),
                                   record_start(a, share.sequence, share.token(1))};
            s.for_each([&](int tile, int i, int which) {
                s.at[tile][i] = first_key + s.column(tile, i) < starts[which] ? -INFINITY : s.at[tile][i];
            });
        }
        softmax.absorb(s, out);
        if (a.dropout.threshold > 0) {
            s.for_each([&](int tile, int i, int which) {
                s.at[tile][i] *=
                    is_kept(a.dropout, row_keys[which], first_key + s.column(tile, i)) ? a.dropout.scale : 0;
            });
        }
        add_product<T::format>(out, s, values.from(0, share.first_column));
    });

    float inverse[2];
    unrolled<2>([&](int which) {
        const float total = across_lanes<4>(softmax.total[which], Sum{});
        inverse[which] = 1 / total;
        if (lane() % 4 == 0 && share.first_column == 0 && share.token(which) < a.tokens) {
            p.log_sum_exp[first_row + share.token(which)] = softmax.peak[which] + logf(total);
        }
    });
    out.for_each([&](int tile, int i, int which) { out.at[tile][i] *= inverse[which]; });
    store_share(head_of(a, p.out, share.sequence, share.head, a.heads, a.head_dim), share, out);
}

} // namespace

template <>
void enqueue(const AttentionForward& arguments, cudaStream_t stream) {
    const Attention& a = arguments.heads;
    with_tiling(a, [&](auto tiling) {
        launch(attention_forward<decltype(tiling)>, attention_grid(a, a.heads, false), stream, arguments);
    });
}

} // namespace vernier::kernels::cuda
