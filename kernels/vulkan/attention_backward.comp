#version 460

// One dispatch owns queries and another owns keys, and each rebuilds the weights from the log-sum-exp. So every sum has
// one owner, and needs no atomics.

#include "tensors.glsl"

#include "attention.glsl"

const Tensor DOut = 8, Expected = 9, DQ = 10, DK = 11, DV = 12;
layout(constant_id = 12) const bool OWNS_KEYS = false;

/// Turns products into the weights that dropout left, and the weights' gradients into those of the products. The
/// squares have a vector for each query.
void softmax_backward(uint sequence, uint head, uint first_query, uint key, inout mat4 weights, inout mat4 slopes) {
    for (uint i = 0; i < unrolled(4); ++i) {
        const uint query = first_query + i;
        const uint row = row_of(sequence, head, min(query, p.tokens - 1));
        const ValueAndSlope scores = scores_of(weights[i]);
        const vec4 kept = dropout_of(sequence, head, query, key);
        // Rounding can leave a huge score above its log-sum-exp, but no weight is above 1.
        const vec4 excess = scores.value - load(LogSumExp, row);
        const vec4 weight = exp(mix(excess, vec4(0), greaterThan(excess, vec4(0))));
        const bvec4 seen = query < p.tokens ? sees(sequence, query, key) : bvec4(false);
        weights[i] = mix(vec4(0), weight * kept, seen);
        slopes[i] = mix(vec4(0), weight * (slopes[i] * kept - load(Expected, row)) * p.scale * scores.slope, seen);
    }
}

void own_queries() {
    const Share s = share_of(p.heads, true);
    const uint kv_head = s.head / (p.heads / p.kv_heads);
    const View k = head_of(K, s.sequence, kv_head, p.parts * p.kv_heads);
    const View v = head_of(V, s.sequence, kv_head, p.parts * p.kv_heads);
    mat4 dq[SLICES];
    [[unroll]] for (uint slice = 0; slice < SLICES; ++slice) {
        dq[slice] = mat4(0);
    }
    for (uint first = first_key_of(s); first < min(s.first + ROWS, p.tokens); first += COLUMNS) {
        mat4 weights = products(head_of(Q, s.sequence, s.head, p.parts * p.heads), s.first, k, first);
        mat4 slopes = products(head_of(DOut, s.sequence, s.head, p.heads), s.first, v, first);
        softmax_backward(s.sequence, s.head, s.first + corner().x, first + corner().y, weights, slopes);
        [[unroll]] for (uint slice = 0; slice < SLICES; ++slice) {
            dq[slice] = plus_weighted(dq[slice], slopes, k, first, s.first_column + slice * COLUMNS);
        }
    }
    [[unroll]] for (uint slice = 0; slice < SLICES; ++slice) {
        store_square(head_of(DQ, s.sequence, s.head, p.parts * p.heads), s, slice, dq[slice]);
    }
}

/// One past the last query that sees any key of a share.
uint end_of_queries(Share s) {
    uint end = 0;
    for (uint query = s.first + thread(); query < p.tokens; query += THREADS) {
        end = first_key_seen(s.sequence, query) < s.first + ROWS ? query + 1 : end;
    }
    return uint(across_group(Max, float(end)));
}

void own_keys() {
    const Share s = share_of(p.kv_heads, false);
    const View k = head_of(K, s.sequence, s.head, p.parts * p.kv_heads);
    const View v = head_of(V, s.sequence, s.head, p.parts * p.kv_heads);
    mat4 dk[SLICES], dv[SLICES];
    [[unroll]] for (uint slice = 0; slice < SLICES; ++slice) {
        dk[slice] = dv[slice] = mat4(0);
    }
    const uint query_heads = p.heads / p.kv_heads;
    const uint tiles = ceil_div(end_of_queries(s) - s.first, COLUMNS);
    for (uint tile = 0; tile < query_heads * tiles; ++tile) {
        const uint head = s.head * query_heads + tile / tiles;
        const uint first = s.first + tile % tiles * COLUMNS;
        const View q = head_of(Q, s.sequence, head, p.parts * p.heads);
        const View d_out = head_of(DOut, s.sequence, head, p.heads);
        mat4 weights = transpose(products(k, s.first, q, first));
        mat4 slopes = transpose(products(v, s.first, d_out, first));
        softmax_backward(s.sequence, head, first + corner().y, s.first + corner().x, weights, slopes);
        [[unroll]] for (uint slice = 0; slice < SLICES; ++slice) {
            dv[slice] = plus_weighted(dv[slice], transpose(weights), d_out, first, s.first_column + slice * COLUMNS);
            dk[slice] = plus_weighted(dk[slice], transpose(slopes), q, first, s.first_column + slice * COLUMNS);
        }
    }
    [[unroll]] for (uint slice = 0; slice < SLICES; ++slice) {
        store_square(head_of(DK, s.sequence, s.head, p.parts * p.kv_heads), s, slice, dk[slice]);
        store_square(head_of(DV, s.sequence, s.head, p.parts * p.kv_heads), s, slice, dv[slice]);
    }
}

void run() {
    if (OWNS_KEYS) {
        own_keys();
    } else {
        own_queries();
    }
}
