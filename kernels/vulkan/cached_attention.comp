#version 460

// A group gives some columns of one query's result, with a running softmax. Its threads first take a key each, and then
// a column each.

#include "tensors.glsl"

#include "math.glsl"
#include "reduce.glsl"

const Tensor Q = 0, K = 1, PastK = 2, V = 3, PastV = 4, Out = 5, Slots = 6, Positions = 7;
layout(constant_id = 6) const uint ROUNDING = F32;

ARGUMENTS {
    uint heads, kv_heads, capacity, width, window;
    float scale, softcap;
} p;

shared float weights[THREADS];

/// The first token of the chunk that belongs to the same sequence, by bisection.
uint first_of_sequence(uint token, int slot) {
    uint first = token;
    for (uint low = 0; low < first && slot >= 0;) {
        const uint middle = (low + first) / 2;
        if (load_int(Slots, middle) == slot) {
            first = middle;
        } else {
            low = middle + 1;
        }
    }
    return first;
}

/// One head of one token. `start` is the position at which the chunk takes over from the cache.
struct Query {
    uint token, kv_head, position, start;
    int slot;
};

/// Part of the key or the value of the token at `seen`, as it is multiplied.
vec4 find(Query q, Tensor fresh, Tensor past, uint seen, uint column) {
    const uint in_cache = (q.slot * p.kv_heads + q.kv_head) * p.capacity + seen % p.capacity;
    const uint in_chunk = (q.token + seen - q.position) * p.kv_heads + q.kv_head;
    return rounded(ROUNDING, seen < q.start ? load4(past, in_cache * p.width + column, p.width - column)
                                            : load4(fresh, in_chunk * p.width + column, p.width - column));
}

float score_of(Query q, uint row, uint seen) {
    vec4 sums = vec4(0);
    for (uint column = 0; column < p.width; column += 4) {
        sums += rounded(ROUNDING, load4(Q, row * p.width + column, p.width - column)) * find(q, K, PastK, seen, column);
    }
    precise float score = sum_of(sums) * p.scale;
    return soft_capped(vec4(score), p.softcap).value.x;
}

void run() {
    const uint across = ceil_div(p.width, 4 * THREADS);
    const uint row = group() / across;
    const uint column = 4 * (group() % across * THREADS + thread());
    const uint token = row / p.heads;
    const int slot = load_int(Slots, token);
    const uint position = load_word(Positions, token);
    const uint in_chunk = token - first_of_sequence(token, slot);
    const Query q = Query(token, row % p.heads / (p.heads / p.kv_heads), position, position - in_chunk, slot);
    const uint earlier = min(min(slot < 0 ? 0 : position, p.window - 1), in_chunk + p.capacity);

    float peak = -FLT_MAX, total = 0;
    vec4 sums = vec4(0);
    for (uint first = position - earlier; first <= position; first += THREADS) {
        const uint keys = min(THREADS, position + 1 - first);
        const float score = thread() < keys ? score_of(q, row, first + thread()) : -INFINITY;
        const float higher = combined(Max, peak, across_lanes(Max, score, THREADS));
        const float shrink = exp(peak - higher);
        peak = higher;
        weights[thread()] = exp(score - peak);
        barrier();
        total *= shrink;
        sums *= shrink;
        for (uint i = 0; i < keys && column < p.width; ++i) {
            total += weights[i];
            sums += weights[i] * find(q, V, PastV, first + i, column);
        }
    }
    if (column < p.width) {
        store4(Out, row * p.width + column, p.width - column, sums / total);
    }
}
