#version 460

// For each query, the mean of its weights' gradients under those weights, which is out . d_out.

#include "tensors.glsl"

const Tensor Out = 0, DOut = 1, Expected = 2;
layout(constant_id = 6) const uint ROUNDING = F32;

ARGUMENTS {
    uint rows, tokens, heads, head_dim;
} p;

void run() {
    const uint row = grid_thread();
    if (row >= p.rows) {
        return;
    }
    vec4 sums = vec4(0);
    for (uint column = 0; column < p.head_dim; column += 4) {
        const uint at = row * p.head_dim + column;
        sums += load4(Out, at, p.head_dim - column) * rounded(ROUNDING, load4(DOut, at, p.head_dim - column));
    }
    const uint token = row / p.heads;
    store(Expected, (token / p.tokens * p.heads + row % p.heads) * p.tokens + token % p.tokens, sum_of(sums));
}
