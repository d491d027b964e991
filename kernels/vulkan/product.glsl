// A group's tile of a product. Each thread has EACH x EACH squares of 4 x 4 sums, whose vectors are their rows.

#include "tiles.glsl"

layout(constant_id = 11) const uint EACH = 1;
layout(constant_id = 12) const uint ACCUMULATION = F32;

/// Takes four sums, by their place in the tile. The shader defines it.
void emit(uint row, uint column, vec4 sums);

/// A thread's squares lie apart, so that neighbouring threads read neighbouring shared memory.
uvec2 place_of_square(uint square) {
    const uvec2 threads = uvec2(ROWS, COLUMNS) / (4 * EACH);
    return uvec2(thread() / threads.y, thread() % threads.y) + uvec2(square / EACH, square % EACH) * threads;
}

void multiply(View a, uint top, View b, uint leftmost, uint first_step, uint end_step) {
    mat4 sums[EACH * EACH];
    [[unroll]] for (uint i = 0; i < EACH * EACH; ++i) {
        sums[i] = mat4(0);
    }
    for (uint first = first_step; first < end_step; first += DEPTH) {
        fetch(true, a, top, first);
        fetch(false, b, leftmost, first);
        barrier();
        for (uint step = 0; step < unrolled(DEPTH); ++step) {
            [[unroll]] for (uint i = 0; i < EACH * EACH; ++i) {
                const uvec2 place = place_of_square(i);
                sums[i] += outerProduct(right[step * (COLUMNS / 4) + place.y], left[step * (ROWS / 4) + place.x]);
            }
            // As a tensor core's: see kernels::accumulation_run.
            for (uint i = 0; ACCUMULATION != F32 && step % 16 == 15 && i < 4 * EACH * EACH; ++i) {
                sums[i / 4][i % 4] = rounded(ACCUMULATION, sums[i / 4][i % 4]);
            }
        }
        barrier();
    }
    [[unroll]] for (uint i = 0; i < EACH * EACH; ++i) {
        const uvec2 at = 4 * place_of_square(i);
        const mat4 square = sums[i];
        [[dont_unroll]] for (uint row = 0; row < 4; ++row) {
            emit(at.x + row, at.y, square[row]);
        }
    }
}
