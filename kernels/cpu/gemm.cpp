// Blocked matrix product. A block of B is packed to sit in the L2 cache, and slivers of A pass over it from L1. Narrow
// operands are widened as they are packed, unless the unit multiplies them as they are. Every element sums its products
// in the same order however the matrix is split.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

// In cells. Deep blocks revisit C least. A block of B takes half of the smallest L2 that comes with the instruction
// set: 1 MiB with AVX-512, else 512 KiB. So a shallow product gets wide blocks, which suits it: it waits for C, which
// streams best in long rows.
constexpr Index usual_depth = lanes == 16 ? 1024 : 512;
constexpr Index least_usual_columns = 128;
constexpr Index most_usual_columns = 768;
constexpr Index usual_cells = usual_depth * least_usual_columns;
/// AMX takes 32 rows of A at a time, which at this depth fill its L1.
constexpr Index amx_rows = 32;
constexpr Index amx_depth = 384;

bool is_amx(Unit unit) {
    return unit == Unit::Amx || unit == Unit::AmxInt8;
}

/// The size of the fewest equal blocks, none above `limit`, that cover `n`.
Index even_block(Index n, Index limit, Index multiple) {
    return round_up(ceil_div(n, ceil_div(n, limit)), multiple);
}

/// In values. The transposed copy of a column-major A stays nearer to the core in shallower blocks.
Index most_depth(const Gemm& problem) {
    const auto [depth, columns, rows, unit] = problem.blocking;
    const Index usual = is_amx(unit) ? amx_depth : (problem.a.column_stride == 1 ? usual_depth : 512);
    return (depth > 0 ? depth : usual) * values_in_cell(unit);
}

Index depth_in_cells(const Gemm& problem) {
    return cells_for(problem.k, problem.blocking.unit);
}

bool reads_in_place(const Gemm& problem, Side side) {
    const Operand& b = problem.b;
    const bool is_in_panels = b.panel_stride != 0 && b.column_stride == 1 && b.is_plain();
    return side == Side::A ? is_in_cells(problem.a, problem.k, problem.blocking.unit) : b.is_packed || is_in_panels;
}

/// The parts of the scratch memory, in floats. Each size serves any smaller product too.
struct Layout {
    Index panels;
    Index copy_of_a;
    Index sums = 0;

    explicit Layout(const Gemm& problem) {
        const Gemm block = problem.over(0, problem.blocking.depth);
        const Index cells = depth_in_cells(block);
        const Index columns = min(problem.n, problem.blocking.columns);
        panels = reads_in_place(problem, Side::B) ? 0 : panel_floats(cells, columns);
        copy_of_a = reads_in_place(problem, Side::A) ? 0 : problem.m * padded_stride(cells);
        if (!problem.sums_in_place() && problem.starts && problem.ends) {
            sums = block.ends ? problem.blocking.rows * round_up(columns, lanes) : problem.m * padded_stride(problem.n);
        }
    }
};

/// Of a B that is read in place, or of the memory that one is packed into.
Panels panels_of(const Operand& b) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): only a copy's own memory is written
    return {const_cast<float*>(b.values.floats()), b.panel_stride * size_of(b.values.format) / Index{sizeof(float)}};
}

/// A B that is stored in panels is taken a panel at a time.
Panels pack_b(const Gemm& block, const Panels& to) {
    const Operand& b = block.b;
    if (is_block(b.values.format)) {
        pack_blocks(b, block.k, block.n, to, block.blocking.unit);
        return to;
    }
    const Index width = b.panel_stride != 0 && b.column_stride == 1 ? tile_columns : block.n;
    const Index run = b.panel_stride != 0 && b.column_stride != 1 ? tile_columns : block.k;
    for (Index p = 0; p < block.k; p += run) {
        for (Index column = 0; column < block.n; column += width) {
            pack(b.from(p, column), min(run, block.k - p), width, to.from(cells_for(p, block.blocking.unit), column),
                 block.blocking.unit);
        }
    }
    return to;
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

/// The first block of the sum takes the bias and the addend. Later ones add to what is there.
void sum_in_place(Gemm strip, const Matrix& a, const Panels& b) {
    float* c = strip.c.floats();
    const Input of_activation = strip.activated ? strip.activated : strip.preactivation;
    prefetch_rows(strip.starts ? strip.addend : Input{}, strip);
    prefetch_rows(strip.ends ? of_activation : Input{}, strip);
    multiply(a, b, strip.m, strip.n, depth_in_cells(strip),
             strip.starts ? Destination{c, strip.c_stride, strip.addend.floats(), strip.bias.floats()}
                          : Destination{c, strip.c_stride, c},
             strip.blocking.unit);
    if (strip.ends && of_activation) {
        strip.bias = strip.addend = {};
        gemm_finish(strip, c, strip.c_stride);
    }
}

/// A 16-bit accumulator is rounded after each short run of products.
void sum_in_runs(const Gemm& strip, const Matrix& a, const Panels& b) {
    for (Index p = 0; p < strip.k; p += accumulation_run) {
        multiply(a.from(0, p), b.from(p, 0), strip.m, strip.n, min(accumulation_run, strip.k - p),
                 {strip.sums, strip.sums_stride, strip.starts && p == 0 ? nullptr : strip.sums}, Unit::Fma);
        for (Index row = 0; row < strip.m; ++row) {
            float* sums = strip.sums + row * strip.sums_stride;
            round(sums, strip.accumulation, 1, sums, strip.n);
        }
    }
}

void sum_staged(const Gemm& strip, const Matrix& a, const Panels& b) {
    if (strip.ends) {
        prefetch_rows(strip.c, strip);
        prefetch_rows(strip.addend, strip);
        prefetch_rows(strip.activated ? strip.activated : strip.preactivation, strip);
    }
    if (strip.accumulation == Format::F32) {
        multiply(a, b, strip.m, strip.n, depth_in_cells(strip),
                 {strip.sums, strip.sums_stride, strip.starts ? nullptr : strip.sums}, strip.blocking.unit);
    } else {
        sum_in_runs(strip, a, b);
    }
    if (strip.ends) {
        gemm_finish(strip, strip.sums, strip.sums_stride);
    }
}

/// One block of B, and all of A over its depth. Sums that need not wait for another block all reuse `sums`.
void multiply_block(const Gemm& block, const Matrix& a, const Panels& b, float* sums) {
    for (Index row = 0; row < block.m; row += block.blocking.rows) {
        Gemm strip = block.part(row, 0, block.blocking.rows, block.n);
        if (strip.sums == nullptr) {
            strip.sums = sums;
            strip.sums_stride = round_up(strip.n, lanes);
        }
        strip.sums_in_place() ? sum_in_place(strip, a.from(row, 0), b) : sum_staged(strip, a.from(row, 0), b);
    }
}

/// `store_result(known, at, sum, count)` takes each vector, with its bias and addend.
template <class Store>
void finish_with(const Gemm& problem, const float* sums, Index stride, Store store_result) {
    const auto rows = [=, m = problem.m, n = problem.n, c_stride = problem.c_stride, bias = problem.bias,
                       addend = problem.addend](auto known) {
        for (Index row = 0; row < m; ++row) {
            for_each_vector(n, [&](Index i, Index count) {
                Floats sum = load(sums + row * stride + i, count);
                if (bias) {
                    sum += load(known(bias) + i, count);
                }
                if (addend) {
                    sum += load(known(addend) + (row * c_stride + i), count);
                }
                store_result(known, row * c_stride + i, sum, count);
            });
        }
    };
    assuming_alike(rows, problem.c, problem.bias, problem.addend, problem.activated, problem.preactivation);
}

} // namespace

Blocking gemm_blocks(const Gemm& problem) {
    const Unit unit = problem.blocking.unit;
    const Index depth = even_block(problem.k, most_depth(problem), problem.blocking.depth_step());
    const Index fitting = usual_cells / cells_for(depth, unit) / tile_columns * tile_columns;
    const Index columns = problem.blocking.columns > 0 ? problem.blocking.columns
                                                       : min(max(fitting, least_usual_columns), most_usual_columns);
    const Index rows = problem.n <= lanes ? 8 * tile_rows : tile_rows;
    return {depth, even_block(problem.n, columns, tile_columns), is_amx(unit) ? amx_rows : rows, unit};
}

Index gemm_scratch_floats(const Gemm& problem) {
    const Layout layout(problem);
    return layout.panels + layout.copy_of_a + layout.sums;
}

void gemm(const Gemm& problem, float* scratch) {
    const auto [depth, width, rows, unit] = problem.blocking;
    const Layout layout(problem);
    float* copy_of_a = scratch + layout.panels;
    float* sums = copy_of_a + layout.copy_of_a;
    for (Index p = 0; p < problem.k; p += depth) {
        Gemm slab = problem.over(p, depth);
        if (slab.sums == nullptr && depth < problem.k) {
            slab.sums = sums;
            slab.sums_stride = padded_stride(slab.n);
        }
        const Index cells = depth_in_cells(slab);
        const Matrix a = in_cells(slab.a, slab.m, slab.k, copy_of_a, padded_stride(cells), unit);
        for (Index column = 0; column < slab.n; column += width) {
            const Gemm block = slab.part(0, column, slab.m, width);
            const bool is_ready = reads_in_place(block, Side::B);
            multiply_block(block, a, is_ready ? panels_of(block.b) : pack_b(block, {scratch, cells * tile_columns}),
                           sums);
        }
    }
}

Index gemm_packed_floats(const Gemm& problem, Side side) {
    const Index cells = depth_in_cells(problem);
    const Index floats = side == Side::A ? problem.m * padded_stride(cells) : panel_floats(cells, problem.n);
    return reads_in_place(problem, side) ? 0 : floats;
}

Operand gemm_packed(const Gemm& problem, Side side, const float* copy) {
    const Index cells = depth_in_cells(problem);
    const Unit unit = problem.blocking.unit;
    const Index each = values_in_cell(unit);
    return {.values = {reinterpret_cast<const std::byte*>(copy), each == 2 ? Format::BF16 : Format::F32, 1},
            .row_stride = side == Side::A ? each * padded_stride(cells) : tile_columns,
            .column_stride = 1,
            .panel_stride = side == Side::A ? 0 : each * cells * tile_columns,
            .is_packed = true,
            .run_header = is_integer(unit) ? each * header_cells(unit) : 0};
}

void gemm_pack(const Gemm& problem, Side side, const Operand& to) {
    const Unit unit = problem.blocking.unit;
    if (side == Side::A) {
        pack_rows(problem.a, problem.m, problem.k, panels_of(to).data, to.row_stride / values_in_cell(unit), unit);
    } else {
        pack_b(problem, panels_of(to));
    }
}

void gemm_finish(const Gemm& problem, const float* sums, Index stride) {
    const Activation kind = problem.activation;
    const Output c = problem.c;
    if (const Input x = problem.preactivation) {
        finish_with(problem, sums, stride, [=](auto known, Index at, Floats sum, Index count) {
            store(known(c) + at, evaluate(kind, load(known(x) + at, count)).slope * sum, count);
        });
    } else if (const Output y = problem.activated) {
        finish_with(problem, sums, stride, [=](auto known, Index at, Floats sum, Index count) {
            store(known(y) + at, evaluate(kind, sum).value, count);
            store(known(c) + at, sum, count);
        });
    } else {
        finish_with(problem, sums, stride,
                    [=](auto known, Index at, Floats sum, Index count) { store(known(c) + at, sum, count); });
    }
}

} // namespace vernier::kernels::VERNIER_ISA
