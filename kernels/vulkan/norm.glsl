// What a norm's two passes share. LANES threads take a row, and read it again for each sum: by then it is in the cache.

#include "reduce.glsl"

const Tensor X = 0, Weight = 1, Residual = 2, Result = 3;
layout(constant_id = 6) const uint LANES = 32;
layout(constant_id = 7) const bool CENTERED = false;

ARGUMENTS {
    uint rows, columns;
    float epsilon, offset;
} p;

/// Threads past the last row repeat it, so that they reach the barriers.
uint my_row() {
    return min(group() * (THREADS / LANES) + thread() / LANES, p.rows - 1);
}

uint first_column() {
    return thread() % LANES * 4;
}

vec4 of_row(Tensor t, uint row, uint column) {
    return load4(t, row * p.columns + column, p.columns - column);
}

float mean_across_lanes(vec4 sums) {
    return across_lanes(Sum, sum_of(sums), LANES) / p.columns;
}

/// The mean and the inverse deviation. Two passes, because E[x^2] - E[x]^2 cancels when the mean is large.
vec2 moments_of_my_row() {
    float mean = 0;
    if (CENTERED) {
        vec4 sums = vec4(0);
        for (uint column = first_column(); column < p.columns; column += 4 * LANES) {
            sums += of_row(X, my_row(), column);
        }
        mean = mean_across_lanes(sums);
    }
    vec4 squares = vec4(0);
    for (uint column = first_column(); column < p.columns; column += 4 * LANES) {
        const vec4 x = first_of(of_row(X, my_row(), column) - mean, p.columns - column);
        squares += x * x;
    }
    return vec2(mean, inversesqrt(mean_across_lanes(squares) + p.epsilon));
}

vec4 normalized(uint row, uint column, vec2 moments) {
    return (of_row(X, row, column) - moments.x) * moments.y;
}

vec4 gain_at(uint column) {
    return of_row(Weight, 0, column) + p.offset;
}

void store_result(uint row, uint column, vec4 x) {
    store4(Result, row * p.columns + column, p.columns - column, x + of_row(Residual, row, column));
}
