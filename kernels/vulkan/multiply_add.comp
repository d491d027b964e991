#version 460

// As kernels::gpu::MultiplyAdd in fp32, whose chains and rounds these are. The sums start apart, and each goes through
// the multiplier, so that the compiler can share nothing between them.

#include "tensors.glsl"

const Tensor Totals = 0;

ARGUMENTS {
    uint passes;
    float one;
    bool goes_on;
} p;

void run() {
    const vec4 start = vec4(0, 1, 2, 3);
    vec4 low = start, high = start + 4;
    for (uint pass = 0; pass < p.passes; ++pass) {
        [[unroll]] for (uint i = 0; i < 32; ++i) {
            low = fma(low, vec4(p.one), vec4(p.one));
            high = fma(high, vec4(p.one), vec4(p.one));
        }
    }
    store(Totals, grid_thread(), (p.goes_on ? load(Totals, grid_thread()) : 0) + sum_of(low + high - 2 * start - 4));
}
