// The gradient of a matrix with few rows or few columns, such as an adapter's: a sum over tokens of outer products. The
// wide operand is used only a few times, so it must not be transposed, nor pass through L2 again. It is always the
// right operand of the tiles, a few tokens at a time. Every element sums its products in the order of the tokens,
// however the result is split.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

// These cells of the wide operand fill half of L1.
constexpr Index block_columns = 192;
constexpr Index block_cells = 32;
constexpr Index sums_stride = padded_stride(block_columns);

/// Leaves at the start of `scratch` a row of sums for each column of `thin`. Both operands have a row for each token.
void sum_over_tokens(const Operand& thin, Index rows, const Operand& wide, Index columns, const Gemm& problem,
                     float* scratch) {
    const Unit unit = problem.blocking.unit;
    const Index together = in_pairs(unit) ? 2 * block_cells : block_cells;
    float* factors = scratch + most_thin * sums_stride;
    const Panels values{factors + most_thin * block_cells, block_cells * tile_columns};
    for (Index first = 0; first < problem.k; first += together) {
        const Index tokens = min(together, problem.k - first);
        pack(wide.from(first, 0), tokens, columns, values, unit);
        multiply(pack_rows(transposed(thin.from(first, 0)), rows, tokens, factors, block_cells, unit), values, rows,
                 columns, cells_for(tokens, unit), {scratch, sums_stride, first > 0 ? scratch : nullptr}, unit);
    }
}

void with_few_rows(const Gemm& problem, float* sums) {
    for (Index first = 0; first < problem.n; first += block_columns) {
        const Gemm block = problem.part(0, first, problem.m, block_columns);
        sum_over_tokens(transposed(block.a), block.m, block.b, block.n, block, sums);
        gemm_finish(block, sums, sums_stride);
    }
}

void with_few_columns(const Gemm& problem, float* scratch) {
    float* sums = scratch + most_thin * sums_stride;
    for (Index first = 0; first < problem.m; first += block_columns) {
        const Gemm block = problem.part(first, 0, block_columns, problem.n);
        sum_over_tokens(block.b, block.n, transposed(block.a), block.m, block, scratch);
        pack({scratch, 1, sums_stride}, block.m, block.n, Panels::side_by_side(sums, most_thin));
        gemm_finish(block, sums, most_thin);
    }
}

} // namespace

Index thin_gemm_scratch_floats(const Gemm& /*problem*/) {
    return most_thin * (sums_stride + block_cells) + block_cells * block_columns;
}

void thin_gemm(const Gemm& problem, float* scratch) {
    (problem.m <= problem.n ? with_few_rows : with_few_columns)(problem, scratch);
}

} // namespace vernier::kernels::VERNIER_ISA
