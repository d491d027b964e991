#include "kernels/cuda/math.h"
#include "kernels/cuda/vector.h"

namespace vernier::kernels::cuda {
namespace {

__device__ Address in_cache(const Cached& x, const Chunk& chunk, Index sequence, Index head, Index position) {
    return x.cache +
           ((sequence * chunk.kv_heads + head) * chunk.capacity + position % chunk.capacity) * x.fresh.columns;
}

/// Only the tokens that no later one of the chunk would replace are written, so no two threads write one element.
__global__ void cache_write(CacheWrite p) {
    const Matrix& x = p.x.fresh;
    if (const Place here(x.rows, x.columns); here.exists) {
        const Index token = here.row / p.chunk.kv_heads;
        const Index slot = p.chunk.slots[token];
        const Index successor = token + p.chunk.capacity;
        if (slot >= 0 && (successor >= p.chunk.tokens || p.chunk.slots[successor] != slot)) {
            store(in_cache(p.x, p.chunk, slot, here.row % p.chunk.kv_heads, p.chunk.positions[token]) + here.column,
                  load(x.at(here.row, here.column), here.count), here.count);
        }
    }
}

/// The first token of the chunk that belongs to the same sequence, by bisection.
__device__ Index first_of_sequence(const Chunk& chunk, Index token) {
    Index first = token;
    for (Index low = 0; low < first && chunk.slots[token] >= 0;) {
        if (const Index middle = (low + first) / 2; chunk.slots[middle] == chunk.slots[token]) {
            first = middle;
        } else {
            low = middle + 1;
        }
    }
    return first;
}

/// One head of one token.
struct Query {
    Index token, slot, kv_head, position, start, first_seen;

    __device__ Query(const CachedAttention& p, Index row)
        : token(row / p.heads),
          slot(p.chunk.slots[token]),
          kv_head(row % p.heads / (p.heads / p.chunk.kv_heads)),
          position(p.chunk.positions[token]),
          start(position - token + first_of_sequence(p.chunk, token)),
          first_seen(position -
                     least(least(slot < 0 ? 0 : position, p.window - 1), position - start + p.chunk.capacity)) {}

    /// The key or the value of the token at `seen`.
    [[nodiscard]] __device__ Address find(const Cached& x, const Chunk& chunk, Index seen) const {
        return seen < start ? in_cache(x, chunk, slot, kv_head, seen)
                            : x.fresh.at((token + seen - position) * chunk.kv_heads + kv_head, 0);
    }
};

/// Part of a head as it is multiplied, with zeros past its end.
__device__ __forceinline__ Vector operand(const CachedAttention& p, Address head, Index column) {
    const Vector v = load_padded({head, 1, p.q.columns, p.q.columns}, 0, column);
    return vector_of([&](int i) { return p.rounding == Format::TF32 ? to_tf32(v[i]) : rounded(p.rounding, v[i]); });
}

/// A warp computes it together.
__device__ __forceinline__ float score_of(const CachedAttention& p, Address query, Address key) {
    float product = 0;
    for (Index column = Index{lane()} * per_vector; column < p.q.columns; column += warp_columns) {
        const Vector a = operand(p, query, column);
        const Vector b = operand(p, key, column);
        product += sum_of(per_vector, [&](int i) { return a[i] * b[i]; });
    }
    const float score = across_lanes(product * p.scale, Sum{});
    return p.softcap > 0 ? p.softcap * tanhf(score / p.softcap) : score;
}

/// A block gives `warp_columns` of one query's result. Its warps take the keys in turn, each with a running softmax,
/// and are merged in a fixed order.
__global__ void cached_attention(CachedAttention p) {
    const Index blocks_across = ceil_div(p.q.columns, warp_columns);
    const Index row = block() / blocks_across;
    const Index column = block() % blocks_across * warp_columns + Index{lane()} * per_vector;
    const Query query(p, row);
    float peak = -INFINITY;
    float total = 0;
    Vector sum{};
    for (Index seen = query.first_seen + warp(); seen <= query.position; seen += block_warps) {
        const float score = score_of(p, p.q.at(row, 0), query.find(p.k, p.chunk, seen));
        const float higher = fmaxf(peak, score);
        const float kept = fast_exp(peak - higher);
        const float weight = fast_exp(score - higher);
        const Vector value = operand(p, query.find(p.v, p.chunk, seen), column);
        sum = vector_of([&](int i) { return sum[i] * kept + weight * value[i]; });
        total = total * kept + weight;
        peak = higher;
    }
    const float kept = fast_exp(peak - across_block(peak, Max{}));
    const float share = kept / across_block(lane() == 0 ? total * kept : 0.0F, Sum{});
    sum = across_warps(vector_of([&](int i) { return sum[i] * share; }));
    if (const Index count = p.q.columns - column; warp() == 0 && count > 0) {
        store(p.out + (row * p.q.columns + column), sum, count);
    }
}

} // namespace

template <>
void enqueue(const CacheWrite& arguments, cudaStream_t stream) {
    launch(cache_write, vector_grid(arguments.x.fresh.rows, arguments.x.fresh.columns), stream, arguments);
}

template <>
void enqueue(const CachedAttention& arguments, cudaStream_t stream) {
    const Matrix& q = arguments.q;
    launch(cached_attention, {q.rows * ceil_div(q.columns, warp_columns), block_threads, across_warps_bytes}, stream,
           arguments);
}

} // namespace vernier::kernels::cuda
