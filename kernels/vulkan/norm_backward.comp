#version 460

// A group takes a part of the rows. First its lanes sum along each. Then each thread walks down the part's columns,
// with its share of the parameters' gradients in registers.

#include "tensors.glsl"

#include "norm.glsl"

const Tensor Dy = 4, WeightSums = 5, BiasSums = 6;

/// A row's moments, the mean of dy weight, and that of its product with the normalised x.
shared vec4 terms[THREADS / LANES];

vec4 terms_of_my_row() {
    const vec2 moments = moments_of_my_row();
    vec4 sums = vec4(0);
    vec4 projections = vec4(0);
    for (uint column = first_column(); column < p.columns; column += 4 * LANES) {
        const vec4 scaled = of_row(Dy, my_row(), column) * gain_at(column);
        sums += scaled;
        projections += scaled * normalized(my_row(), column, moments);
    }
    const float mean = CENTERED ? mean_across_lanes(sums) : 0;
    return vec4(moments, mean, mean_across_lanes(projections));
}

void run() {
    const vec4 mine = terms_of_my_row();
    if (thread() % LANES == 0) {
        terms[thread() / LANES] = mine;
    }
    barrier();
    const uint first = group() * (THREADS / LANES);
    for (uint column = 4 * thread(); column < p.columns; column += 4 * THREADS) {
        const vec4 gain = gain_at(column);
        vec4 d_weight = vec4(0);
        vec4 d_bias = vec4(0);
        for (uint row = first; row < min(first + THREADS / LANES, p.rows); ++row) {
            const vec4 t = terms[row - first];
            const vec4 x = normalized(row, column, t.xy);
            const vec4 dy = of_row(Dy, row, column);
            store_result(row, column, (dy * gain - t.z - x * t.w) * t.y);
            d_weight += dy * x;
            d_bias += dy;
        }
        store4(WeightSums, group() * p.columns + column, p.columns - column, d_weight);
        store4(BiasSums, group() * p.columns + column, p.columns - column, d_bias);
    }
}
