#version 460

#include "tensors.glsl"

#include "attention.glsl"

shared vec4 of_squares[THREADS];

/// Combines a number for each of the thread's four rows with those of the threads beside it.
vec4 across_row(uint how, vec4 mine) {
    of_squares[thread()] = mine;
    barrier();
    const uint first = thread() - corner().y / 4;
    vec4 total = of_squares[first];
    [[dont_unroll]] for (uint i = 1; i < COLUMNS / 4; ++i) {
        total = how == Sum ? total + of_squares[first + i] : max(total, of_squares[first + i]);
    }
    barrier();
    return total;
}

void run() {
    const Share s = share_of(p.heads, true);
    const uint kv_head = s.head / (p.heads / p.kv_heads);
    const View q = head_of(Q, s.sequence, s.head, p.parts * p.heads);
    const View k = head_of(K, s.sequence, kv_head, p.parts * p.kv_heads);
    const View v = head_of(V, s.sequence, kv_head, p.parts * p.kv_heads);
    const uint query = s.first + corner().x;

    vec4 peaks = vec4(-FLT_MAX); // Finite, so that a tile which hides every key gives zeros and not NaN.
    vec4 totals = vec4(0);       // Of this thread's keys.
    mat4 sums[SLICES];
    [[unroll]] for (uint slice = 0; slice < SLICES; ++slice) {
        sums[slice] = mat4(0);
    }
    for (uint first = first_key_of(s); first < min(s.first + ROWS, p.tokens); first += COLUMNS) {
        const uint key = first + corner().y;
        mat4 weights = products(q, s.first, k, first);
        vec4 higher;
        for (uint i = 0; i < unrolled(4); ++i) {
            weights[i] = mix(vec4(-INFINITY), scores_of(weights[i]).value, sees(s.sequence, query + i, key));
            higher[i] = max(max(weights[i].x, weights[i].y), max(weights[i].z, weights[i].w));
        }
        higher = max(peaks, across_row(Max, higher));
        const vec4 shrink = exp(peaks - higher);
        peaks = higher;
        for (uint i = 0; i < unrolled(4); ++i) {
            weights[i] = exp(weights[i] - peaks[i]);
            totals[i] = totals[i] * shrink[i] + sum_of(weights[i]);
            weights[i] *= dropout_of(s.sequence, s.head, query + i, key);
        }
        [[unroll]] for (uint slice = 0; slice < SLICES; ++slice) {
            const mat4 shrunk = matrixCompMult(sums[slice], outerProduct(vec4(1), shrink));
            sums[slice] = plus_weighted(shrunk, weights, v, first, s.first_column + slice * COLUMNS);
        }
    }

    totals = across_row(Sum, totals);
    [[unroll]] for (uint slice = 0; slice < SLICES; ++slice) {
        store_square(head_of(Out, s.sequence, s.head, p.heads), s, slice,
                     matrixCompMult(sums[slice], outerProduct(vec4(1), 1 / totals)));
    }
    if (corner().y == 0 && s.first_column == 0 && query < p.tokens) {
        store4(LogSumExp, row_of(s.sequence, s.head, query), p.tokens - query, peaks + log(totals));
    }
}
