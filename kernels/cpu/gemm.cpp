// Blocked matrix product. A block of B is packed to sit in the L2 cache, and slivers of A, each `tile_rows` high,
// pass over it from L1. Narrow operands are widened as they are packed, so the tiles see only fp32. Every element sums
// its products in the same order however the matrix is split.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

// Deep, narrow blocks revisit C least. A block of B takes half of the smallest L2 that comes with the instruction set:
// 1 MiB with AVX-512, else 512 KiB.
constexpr Index block_depth = lanes == 16 ? 1024 : 512;
constexpr Index block_columns = 128;
constexpr Index block_rows = 1536;
/// A product as shallow as an adapter's waits for C and not for its sums, and C streams best in long rows.
constexpr Index shallow_depth = 32;
constexpr Index shallow_columns = 768;
/// Bounds the staged sums that wait for the next block of depth.
constexpr Index staged_columns = 2048;
/// Columns of a column-major A that are copied together, so that whole cache lines are written.
constexpr Index column_run = 8;

/// The size of the fewest equal blocks, none above `limit`, that cover `n`.
Index even_block(Index n, Index limit, Index multiple) {
    return round_up(ceil_div(n, ceil_div(n, limit)), multiple);
}

/// An odd number of cache lines, so that rows do not compete for cache sets.
Index padded(Index columns) {
    return round_up(columns, 16) | 16;
}

struct Range {
    Index first;
    Index size;
};

/// The parts of the scratch memory, in floats. Each size serves any smaller product too.
struct Layout {
    Index panels;
    Index copy_of_a = 0;
    Index run_of_a = 0;
    Index sums = 0;

    explicit Layout(const Gemm& problem)
        : panels(max(panel_floats(min(problem.k, block_depth), min(problem.n, block_columns)),
                     panel_floats(min(problem.k, shallow_depth), min(problem.n, shallow_columns)))) {
        const Index rows = round_up(min(problem.m, block_rows), tile_rows);
        if (problem.a.column_stride != 1 || !problem.a.is_plain()) {
            copy_of_a = rows * padded(min(problem.k, block_depth));
        }
        if (problem.a.column_stride != 1 && !problem.a.is_plain()) {
            run_of_a = column_run * padded(rows);
        }
        if (!problem.sums_in_place()) {
            sums = problem.k > block_depth ? rows * min(problem.n, staged_columns)
                                           : tile_rows * min(problem.n, shallow_columns);
        }
    }
};

/// A column-major A would touch a new cache line for every few values, so it is copied into contiguous slivers.
void pack_slivers(const Operand& a, Index rows, Index depth, float* to, float* run) {
    for (Index first = 0; first < depth; first += column_run) {
        const Index count = min(column_run, depth - first);
        const Operand as_rows{a.from(0, first).values, a.column_stride, 1, a.rounding};
        const Matrix columns = widened(as_rows, count, rows, run, padded(rows));
        for (Index row = 0; row < rows; row += tile_rows) {
            for (Index p = 0; p < count; ++p) {
                const float* source = columns.data + p * columns.row_stride + row;
                float* target = to + row * depth + (first + p) * tile_rows;
                __builtin_prefetch(a.from(row, first + p + column_run).values.data, 0, 2);
                if (row + tile_rows <= rows) {
                    std::memcpy(target, source, tile_rows * sizeof(float));
                } else {
                    std::memcpy(target, source, (rows - row) * sizeof(float));
                }
            }
        }
    }
}

/// Stores one row of finished sums, which may be in `c` already, through the activation epilogue.
void store_row(const Gemm& problem, Index row, const float* sums) {
    const Index at = row * problem.c_stride;
    if (problem.preactivation) {
        activate_backward(problem.activation, problem.preactivation + at, sums, problem.c + at, problem.n);
        return;
    }
    if (problem.activated) {
        activate(problem.activation, sums, problem.activated + at, problem.n);
    }
    if (sums != (problem.c + at).floats()) {
        copy(sums, problem.c + at, problem.n);
    }
}

/// Fetches what finishing a strip will touch, while its sums are being made.
void prefetch_rows(Input tensor, const Gemm& strip) {
    constexpr Index line = 64;
    for (Index row = 0; tensor && row < strip.m; ++row) {
        for (Index byte = 0; byte < strip.n * size_of(tensor.format); byte += line) {
            __builtin_prefetch((tensor + row * strip.c_stride).data + byte, 0, 2);
        }
    }
}

/// A sliver of A times a block of B, over one block of depth.
struct Strip {
    Gemm result; ///< The part of the product that it contributes to.
    Matrix a;
    Panels b;
    Range depth;

    [[nodiscard]] bool is_first() const { return depth.first == 0; }
    [[nodiscard]] bool is_last() const { return depth.first + depth.size == result.k; }
};

/// The first block of the sum takes the bias and the addend. Later ones add to what is there.
void sum_in_place(const Strip& strip) {
    const Gemm& result = strip.result;
    float* c = result.c.floats();
    multiply(strip.a, strip.b, result.m, result.n, strip.depth.size,
             strip.is_first() ? Destination{c, result.c_stride, result.addend.floats(), result.bias.floats()}
                              : Destination{c, result.c_stride, c});
    const bool has_epilogue = result.activated || result.preactivation;
    for (Index row = 0; has_epilogue && strip.is_last() && row < result.m; ++row) {
        store_row(result, row, c + row * result.c_stride); // while the strip is still in L1
    }
}

void sum_staged(const Strip& strip, float* sums) {
    const Gemm& result = strip.result;
    const Index stride = result.n;
    const bool rounds = result.accumulation != Format::F32;
    const Index run = rounds ? accumulation_run : strip.depth.size;
    if (strip.is_last()) {
        prefetch_rows(result.c, result);
        prefetch_rows(result.addend, result);
    }
    for (Index p = 0; p < strip.depth.size; p += run) {
        multiply(from(strip.a, 0, p), strip.b.from(p, 0), result.m, result.n, min(run, strip.depth.size - p),
                 {sums, stride, strip.is_first() && p == 0 ? nullptr : sums});
        if (rounds) {
            round(sums, result.accumulation, 1, sums, result.m * stride);
        }
    }
    if (strip.is_last()) {
        gemm_finish(result, sums, stride);
    }
}

void multiply_block(const Gemm& problem, Range depth, const Layout& layout, float* scratch) {
    float* copy_of_a = scratch + layout.panels;
    float* sums = copy_of_a + layout.copy_of_a + layout.run_of_a;
    const Operand a = problem.a.from(0, depth.first);
    const bool by_rows = a.column_stride == 1;
    const Matrix rows_of_a = by_rows ? widened(a, problem.m, depth.size, copy_of_a, padded(depth.size)) : Matrix{};
    if (!by_rows) {
        pack_slivers(a, problem.m, depth.size, copy_of_a, copy_of_a + layout.copy_of_a);
    }
    const Index width =
        even_block(problem.n, problem.k <= shallow_depth ? shallow_columns : block_columns, tile_columns);
    for (Index column = 0; column < problem.n; column += width) {
        const Panels b =
            pack_panels(problem.b.from(depth.first, column), depth.size, min(width, problem.n - column), scratch);
        for (Index row = 0; row < problem.m; row += tile_rows) {
            const Matrix sliver =
                by_rows ? from(rows_of_a, row, 0) : Matrix{copy_of_a + row * depth.size, 1, tile_rows};
            const Strip strip{problem.part(row, column, tile_rows, width), sliver, b, depth};
            if (strip.is_last()) {
                prefetch_rows(problem.activated ? strip.result.activated : strip.result.preactivation, strip.result);
            }
            if (problem.sums_in_place()) {
                sum_in_place(strip);
            } else {
                // Sums that wait for the next block of depth have a place of their own. The others all reuse the first.
                sum_staged(strip, depth.size < problem.k ? sums + column * problem.m + row * strip.result.n : sums);
            }
        }
    }
}

} // namespace

Index gemm_scratch_floats(const Gemm& problem) {
    const Layout layout(problem);
    return layout.panels + layout.copy_of_a + layout.run_of_a + layout.sums;
}

void gemm(const Gemm& problem, float* scratch) {
    const Layout layout(problem);
    const Index height = even_block(problem.m, block_rows, tile_rows);
    const Index depth = even_block(problem.k, block_depth, accumulation_run);
    const bool keeps_sums = !problem.sums_in_place() && depth < problem.k;
    const Index width = keeps_sums ? even_block(problem.n, staged_columns, block_columns) : problem.n;
    for (Index row = 0; row < problem.m; row += height) {
        for (Index column = 0; column < problem.n; column += width) {
            for (Index p = 0; p < problem.k; p += depth) {
                multiply_block(problem.part(row, column, height, width), {p, min(depth, problem.k - p)}, layout,
                               scratch);
            }
        }
    }
}

void gemm_finish(const Gemm& problem, float* sums, Index stride) {
    for (Index row = 0; row < problem.m; ++row, sums += stride) {
        if (problem.bias) {
            add(sums, problem.bias, sums, problem.n);
        }
        if (problem.addend) {
            add(sums, problem.addend + row * problem.c_stride, sums, problem.n);
        }
        store_row(problem, row, sums);
    }
}

} // namespace vernier::kernels::VERNIER_ISA
