#version 460

#include "tensors.glsl"

#include "norm.glsl"

const Tensor Bias = 4;

void run() {
    const vec2 moments = moments_of_my_row();
    const uint row = group() * (THREADS / LANES) + thread() / LANES;
    for (uint column = first_column(); column < p.columns && row < p.rows; column += 4 * LANES) {
        store_result(row, column, normalized(row, column, moments) * gain_at(column) + of_row(Bias, 0, column));
    }
}
