// Blocked matrix product. A block of B is packed to sit in the L2 cache, and slivers of A, each `tile_rows` high,
// pass over it from L1. Every element sums its products in the same order however the matrix is split.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

// Deep, narrow blocks revisit C least. A block of B takes half of the smallest L2 that comes with the instruction set:
// 1 MiB with AVX-512, else 512 KiB.
constexpr Index block_depth = lanes == 16 ? 1024 : 512;
constexpr Index block_columns = 128;
constexpr Index block_rows = 1536;

/// The size of the fewest equal blocks, none above `limit`, that cover `n`.
Index even_block(Index n, Index limit, Index multiple) {
    return round_up(ceil_div(n, ceil_div(n, limit)), multiple);
}

/// A column-major A would touch a new cache line for every few values, so it is copied into contiguous slivers.
void pack_slivers(const Matrix& a, Index rows, Index depth, float* to) {
    constexpr Index run = 8; // Columns copied together, so that whole cache lines are written.
    for (Index first = 0; first < depth; first += run) {
        const Index last = min(depth, first + run);
        for (Index row = 0; row < rows; row += tile_rows) {
            for (Index p = first; p < last; ++p) {
                const float* source = a.data + p * a.column_stride + row;
                float* target = to + row * depth + p * tile_rows;
                __builtin_prefetch(source + run * a.column_stride, 0, 2);
                if (row + tile_rows <= rows) {
                    std::memcpy(target, source, tile_rows * sizeof(float));
                } else {
                    std::memcpy(target, source, (rows - row) * sizeof(float));
                }
            }
        }
    }
}

struct Range {
    Index first;
    Index size;
};

void apply_epilogue(const Gemm& problem, Range rows, Range columns) {
    for (Index row = rows.first; row < rows.first + rows.size; ++row) {
        const Index at = row * problem.c_stride + columns.first;
        if (problem.activated != nullptr) {
            activate(problem.activation, problem.c + at, problem.activated + at, columns.size);
        } else if (problem.preactivation != nullptr) {
            activate_backward(problem.activation, problem.preactivation + at, problem.c + at, problem.c + at,
                              columns.size);
        }
    }
}

/// The first block of the sum takes the bias and the addend. Later ones add to what is there.
Destination destination(const Gemm& problem, Index row, Index column, bool first_block) {
    const Index at = row * problem.c_stride + column;
    if (!first_block) {
        return {problem.c + at, problem.c_stride, problem.c + at};
    }
    return {problem.c + at, problem.c_stride, problem.addend != nullptr ? problem.addend + at : nullptr,
            problem.bias != nullptr ? problem.bias + column : nullptr};
}

void multiply_block(const Gemm& problem, Range rows, Range depth, float* slivers, float* panels) {
    const Matrix a = from(problem.a, rows.first, depth.first);
    const bool in_place = a.column_stride == 1;
    if (!in_place) {
        pack_slivers(a, rows.size, depth.size, slivers);
    }
    const Index width = even_block(problem.n, block_columns, tile_columns);
    for (Index column = 0; column < problem.n; column += width) {
        const Range columns{column, min(width, problem.n - column)};
        const Panels b = pack_panels(from(problem.b, depth.first, column), depth.size, columns.size, panels);
        for (Index row = 0; row < rows.size; row += tile_rows) {
            const Range strip{rows.first + row, min(tile_rows, rows.size - row)};
            const Matrix sliver = in_place ? from(a, row, 0) : Matrix{slivers + row * depth.size, 1, tile_rows};
            multiply(sliver, b, strip.size, columns.size, depth.size,
                     destination(problem, strip.first, column, depth.first == 0));
            if (depth.first + depth.size == problem.k) {
                apply_epilogue(problem, strip, columns); // while the strip is still in L1
            }
        }
    }
}

Index panel_scratch(Index n, Index k) {
    return panel_floats(min(k, block_depth), min(n, block_columns));
}

} // namespace

Index gemm_scratch_floats(const Gemm& problem) {
    const Index slivers = round_up(min(problem.m, block_rows), tile_rows) * min(problem.k, block_depth);
    return panel_scratch(problem.n, problem.k) + (problem.a.column_stride == 1 ? 0 : slivers);
}

void gemm(const Gemm& problem, float* scratch) {
    const Index height = even_block(problem.m, block_rows, tile_rows);
    const Index depth = even_block(problem.k, block_depth, lanes);
    for (Index row = 0; row < problem.m; row += height) {
        for (Index p = 0; p < problem.k; p += depth) {
            multiply_block(problem, {row, min(height, problem.m - row)}, {p, min(depth, problem.k - p)},
                           scratch + panel_scratch(problem.n, problem.k), scratch);
        }
    }
}

void gemm_epilogue(const Gemm& problem) {
    apply_epilogue(problem, {0, problem.m}, {0, problem.n});
}

} // namespace vernier::kernels::VERNIER_ISA
