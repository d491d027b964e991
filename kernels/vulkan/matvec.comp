#version 460

// One row times a weight's transpose, as in decoding. Some lanes share the sums of four columns.

#define WEIGHTS 6 // B

#include "tensors.glsl"

#include "epilogue.glsl"
#include "reduce.glsl"
#include "tiles.glsl"

#include "gemm.glsl"

void run() {
    const uint lanes = THREADS / (COLUMNS / 4);
    const uint column = thread() / lanes * 4;
    vec4 sums = vec4(0);
    for (uint step = thread() % lanes * 4; step < p.depth; step += 4 * lanes) {
        const vec4 x = read4(view_of_a(), 0, step);
        for (uint i = 0; i < unrolled(4); ++i) {
            sums[i] += dot(x, read4(view_of_b(), share().leftmost + column + i, step));
        }
    }
    for (uint i = 0; i < unrolled(4); ++i) {
        sums[i] = across_lanes(Sum, sums[i], lanes);
    }
    if (thread() % lanes == 0) {
        emit(0, column, sums);
    }
}
