#version 460

// STREAM's kernels: c = factor a, or a + factor b. The passes of a dispatch follow each other in its groups.

#include "tensors.glsl"

const Tensor A = 0, B = 1, C = 2;

ARGUMENTS {
    uint count;
    float factor;
} p;

void run() {
    const uint at = 4 * (group() % ceil_div(p.count, 4 * THREADS) * THREADS + thread());
    if (at < p.count) {
        const vec4 a = load4(A, at, 4);
        store4(C, at, 4, exists(B) ? a + p.factor * load4(B, at, 4) : p.factor * a);
    }
}
