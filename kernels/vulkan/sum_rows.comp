#version 460

// A thread adds up four columns of one part of the rows.

#include "tensors.glsl"

const Tensor X = 0, Sums = 1;

ARGUMENTS {
    uint rows, columns, stride, parts, sums_stride;
} p;

void run() {
    const uvec2 here = place_of_vector(p.columns);
    if (here.x >= p.parts) {
        return;
    }
    const uint height = ceil_div(p.rows, p.parts);
    vec4 sums = vec4(0);
    for (uint row = here.x * height; row < min((here.x + 1) * height, p.rows); ++row) {
        sums += load4(X, row * p.stride + here.y, p.columns - here.y);
    }
    store4(Sums, here.x * p.sums_stride + here.y, p.columns - here.y, sums);
}
