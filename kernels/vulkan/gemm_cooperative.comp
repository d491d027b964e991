#version 460

// A product of fp16 on the device's matrix units. Each of four subgroups has a quarter of the tile.

#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#define TileVector f16vec4

#define WEIGHTS 6 // B

#include "tensors.glsl"

#include "epilogue.glsl"
#include "tiles.glsl"

#include "gemm.glsl"

// As in dispatch.glsl, for the tiles: a loss scale finds its limit by their overflowing.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 16);

// The shape that the device offers.
layout(constant_id = 13) const uint M = 16;
layout(constant_id = 14) const uint N = 16;
layout(constant_id = 15) const uint K = 16;

const uint DOWN = ROWS / 2 / M, ACROSS = COLUMNS / 2 / N;

#define Sums coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>

shared vec4 results[M * N]; // A matrix for each subgroup.

uvec2 corner_of(uint down, uint across) {
    return uvec2((gl_SubgroupID / 2 * DOWN + down) * M, (gl_SubgroupID % 2 * ACROSS + across) * N);
}

/// Which lane has which sum is not specified, so they pass through shared memory.
void emit_matrix(uint start, uvec2 corner) {
    barrier();
    for (uint i = gl_SubgroupInvocationID; i < M * N / 4; i += gl_SubgroupSize) {
        emit(corner.x + i / (N / 4), corner.y + i % (N / 4) * 4, results[start + i]);
    }
    barrier();
}

void run() {
    const Share s = share();
    Sums sums[DOWN * ACROSS];
    [[unroll]] for (uint i = 0; i < DOWN * ACROSS; ++i) {
        sums[i] = Sums(0);
    }
    for (uint first = s.first_step; first < s.end_step; first += DEPTH) {
        fetch(true, view_of_a(), s.top, first);
        fetch(false, view_of_b(), s.leftmost, first);
        barrier();
        for (uint step = 0; step < DEPTH; step += K) {
            [[unroll]] for (uint down = 0; down < DOWN; ++down) {
                coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> a;
                coopMatLoad(a, left, (step * ROWS + corner_of(down, 0).x) / 4, ROWS / 4,
                            gl_CooperativeMatrixLayoutColumnMajor);
                [[unroll]] for (uint across = 0; across < ACROSS; ++across) {
                    coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> b;
                    coopMatLoad(b, right, (step * COLUMNS + corner_of(0, across).y) / 4, COLUMNS / 4,
                                gl_CooperativeMatrixLayoutRowMajor);
                    sums[down * ACROSS + across] = coopMatMulAdd(a, b, sums[down * ACROSS + across]);
                }
            }
        }
        barrier();
    }
    // Only constants may index the sums, which are in registers, and the epilogue is too long to repeat for each.
    const uint start = gl_SubgroupID * M * N / 4;
    [[dont_unroll]] for (uint turn = 0; turn < DOWN * ACROSS; ++turn) {
        Sums next = sums[0];
        [[unroll]] for (uint i = 1; i < DOWN * ACROSS; ++i) {
            if (i == turn) {
                next = sums[i];
            }
        }
        coopMatStore(next, results, start, N / 4, gl_CooperativeMatrixLayoutRowMajor);
        emit_matrix(start, corner_of(turn / ACROSS, turn % ACROSS));
    }
}
