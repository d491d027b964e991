// Blocked matrix product. A block of B is packed to sit in the L2 cache, and slivers of A, each `tile_rows` high,
// pass over it from L1. Narrow operands are widened as they are packed, unless the processor multiplies them as they
// are. Every element sums its products in the same order however the matrix is split.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

// Deep blocks revisit C least. A block of B takes half of the smallest L2 that comes with the instruction set: 1 MiB
// with AVX-512, else 512 KiB. So a shallow product gets wide blocks, which suits it: it waits for C, which streams best
// in long rows.
constexpr Index usual_depth = lanes == 16 ? 1024 : 512;
constexpr Index least_usual_columns = 128;
constexpr Index most_usual_columns = 768;
constexpr Index usual_cells = usual_depth * least_usual_columns;
constexpr Index block_rows = 1536;
/// Bounds the staged sums that wait for the next block of depth.
constexpr Index staged_columns = 2048;

/// The size of the fewest equal blocks, none above `limit`, that cover `n`.
Index even_block(Index n, Index limit, Index multiple) {
    return round_up(ceil_div(n, ceil_div(n, limit)), multiple);
}

struct Range {
    Index first;
    Index size;
};

Cells cells_of(const Gemm& problem) {
    return problem.blocking.native ? Cells::Pairs : Cells::Single;
}

/// In values. The transposed copy of a column-major A stays nearer to the core in shallower blocks.
Index most_depth(const Gemm& problem) {
    const Index usual = problem.a.column_stride == 1 ? usual_depth : min(usual_depth, 512);
    return (problem.blocking.depth > 0 ? problem.blocking.depth : usual) * (problem.blocking.native ? 2 : 1);
}

Index most_columns(const Gemm& problem, Index depth) {
    const Index fitting = usual_cells / cells_for(depth, cells_of(problem)) / tile_columns * tile_columns;
    return problem.blocking.columns > 0 ? problem.blocking.columns
                                        : min(max(fitting, least_usual_columns), most_usual_columns);
}

/// The parts of the scratch memory, in floats. Each size serves any smaller product too.
struct Layout {
    Index panels;
    Index copy_of_a = 0;
    Index sums = 0;

    explicit Layout(const Gemm& problem) {
        const Index depth = min(problem.k, most_depth(problem));
        const Index cell_depth = cells_for(depth, cells_of(problem));
        const Index widest = min(problem.n, most_columns(problem, 1));
        const Index rows = round_up(min(problem.m, block_rows), tile_rows);
        panels = min(panel_floats(cell_depth, widest), max(usual_cells, cell_depth * most_columns(problem, depth)));
        if (problem.a.column_stride != 1 || !problem.a.is_plain() || problem.blocking.native) {
            copy_of_a = rows * padded_stride(cell_depth);
        }
        if (!problem.sums_in_place()) {
            sums = problem.k > depth ? rows * min(problem.n, staged_columns) : tile_rows * widest;
        }
    }
};

/// A block of B as tiles read it: where it is, if it was stored so, or else packed into `scratch`.
Panels block_of(const Operand& b, Range depth, Range columns, Cells cells, float* scratch) {
    const bool panels_of_columns = b.panel_stride != 0 && b.column_stride == 1;
    if (panels_of_columns && b.is_plain()) {
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): tiles only read it
        return {const_cast<float*>(b.from(depth.first, columns.first).values.floats()), b.panel_stride};
    }
    const Panels packed{scratch, cells_for(depth.size, cells) * tile_columns};
    const Index width = panels_of_columns ? tile_columns : columns.size;
    for (Index p = 0, run = depth.size; p < depth.size; p += run) {
        if (b.panel_stride != 0 && !panels_of_columns) {
            run = min(tile_columns - (depth.first + p) % tile_columns, depth.size - p);
        }
        for (Index column = 0; column < columns.size; column += width) {
            pack(b.from(depth.first + p, columns.first + column), run, width, packed.from(cells_for(p, cells), column),
                 cells);
        }
    }
    return packed;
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
    constexpr Index line_bytes = 64;
    for (Index row = 0; tensor && row < strip.m; ++row) {
        for (Index byte = 0; byte < strip.n * size_of(tensor.format); byte += line_bytes) {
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
    Cells cells;

    [[nodiscard]] bool is_first() const { return depth.first == 0; }
    [[nodiscard]] bool is_last() const { return depth.first + depth.size == result.k; }

    void multiply(const Destination& to) const {
        VERNIER_ISA::multiply(a, b, result.m, result.n, cells_for(depth.size, cells), to, cells);
    }
};

/// The first block of the sum takes the bias and the addend. Later ones add to what is there.
void sum_in_place(const Strip& strip) {
    const Gemm& result = strip.result;
    float* c = result.c.floats();
    strip.multiply(strip.is_first() ? Destination{c, result.c_stride, result.addend.floats(), result.bias.floats()}
                                    : Destination{c, result.c_stride, c});
}

/// For sums in place. It waits until their rows are whole, because its own operand streams well only in long runs.
void activate_rows(const Gemm& rows) {
    for (Index row = 0; (rows.activated || rows.preactivation) && row < rows.m; ++row) {
        store_row(rows, row, rows.c.floats() + row * rows.c_stride);
    }
}

/// A 16-bit accumulator is rounded after each short run of products.
void sum_in_runs(const Strip& strip, float* sums) {
    const Gemm& result = strip.result;
    for (Index p = 0; p < strip.depth.size; p += accumulation_run) {
        multiply(from(strip.a, 0, p), strip.b.from(p, 0), result.m, result.n,
                 min(accumulation_run, strip.depth.size - p),
                 {sums, result.n, strip.is_first() && p == 0 ? nullptr : sums});
        round(sums, result.accumulation, 1, sums, result.m * result.n);
    }
}

void sum_staged(const Strip& strip, float* sums) {
    const Gemm& result = strip.result;
    if (strip.is_last()) {
        prefetch_rows(result.c, result);
        prefetch_rows(result.addend, result);
        prefetch_rows(result.activated ? result.activated : result.preactivation, result);
    }
    if (result.accumulation == Format::F32) {
        strip.multiply({sums, result.n, strip.is_first() ? nullptr : sums});
    } else {
        sum_in_runs(strip, sums);
    }
    if (strip.is_last()) {
        gemm_finish(result, sums, result.n);
    }
}

void multiply_block(const Gemm& problem, Range depth, const Layout& layout, float* scratch) {
    float* copy_of_a = scratch + layout.panels;
    float* sums = copy_of_a + layout.copy_of_a;
    const Cells cells = cells_of(problem);
    const Matrix a = widened(problem.a.from(0, depth.first), problem.m, depth.size, copy_of_a,
                             padded_stride(cells_for(depth.size, cells)), cells);
    const Index width = gemm_blocks(problem).columns;
    for (Index column = 0; column < problem.n; column += width) {
        const Panels b = block_of(problem.b, depth, {column, min(width, problem.n - column)}, cells, scratch);
        for (Index row = 0; row < problem.m; row += tile_rows) {
            const Strip strip{problem.part(row, column, tile_rows, width), from(a, row, 0), b, depth, cells};
            if (!problem.sums_in_place()) {
                // Sums that wait for the next block of depth have a place of their own. The others all reuse the first.
                sum_staged(strip, depth.size < problem.k ? sums + column * problem.m + row * strip.result.n : sums);
                continue;
            }
            sum_in_place(strip);
            if (strip.is_last() && column + width >= problem.n) {
                activate_rows(problem.part(row, 0, tile_rows, problem.n));
            }
        }
    }
}

} // namespace

Blocking gemm_blocks(const Gemm& problem) {
    const Index depth = min(problem.k, even_block(problem.k, most_depth(problem), accumulation_run));
    return {depth, min(problem.n, even_block(problem.n, most_columns(problem, depth), tile_columns)),
            problem.blocking.native};
}

Index gemm_scratch_floats(const Gemm& problem) {
    const Layout layout(problem);
    return layout.panels + layout.copy_of_a + layout.sums;
}

void gemm(const Gemm& problem, float* scratch) {
    const Layout layout(problem);
    const Index height = even_block(problem.m, block_rows, tile_rows);
    const Index depth = gemm_blocks(problem).depth;
    const bool keeps_sums = !problem.sums_in_place() && depth < problem.k;
    const Index width = keeps_sums ? even_block(problem.n, staged_columns, least_usual_columns) : problem.n;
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
