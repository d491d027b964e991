// A product of one row. Each weight is used once, so packing it would only double the traffic: it is read where it
// lies, a few lines of the matrix at a time, while the next few are fetched. Every element sums its products in the
// same order however the columns are split.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// Their sums stay in L1.
constexpr Index block_columns = 4096;
/// Rows or columns, whichever are contiguous, that are read side by side.
constexpr Index lines_together = 8;

/// Adds `Lines` rows of a row-major B, each times its element of x, to the sums.
template <Index Lines, class Read>
void add_rows(const float* x, Read read, Index at, Index stride, Index n, float* sums) {
    for_each_vector(n, [=](Index i, Index count) {
        Floats sum = load(sums + i, count);
#pragma GCC unroll 8
        for (Index line = 0; line < Lines; ++line) {
            __builtin_prefetch(read.address(at + (line + Lines) * stride + i), 0, 2);
            sum += x[line] * read(at + line * stride + i, count);
        }
        store(sums + i, sum, count);
    });
}

/// The products of x with `Lines` columns of a column-major B.
template <Index Lines, class Read>
void dot_columns(const float* x, Read read, Index at, Index stride, Index k, float* sums) {
    Floats partial[Lines] = {};
    for_each_vector(k, [&](Index i, Index count) {
        const Floats factor = load(x + i, count);
#pragma GCC unroll 8
        for (Index line = 0; line < Lines; ++line) {
            __builtin_prefetch(read.address(at + (line + Lines) * stride + i), 0, 2);
            partial[line] += factor * read(at + line * stride + i, count);
        }
    });
#pragma GCC unroll 8
    for (Index line = 0; line < Lines; ++line) {
        sums[line] = sum_of_lanes(partial[line]);
    }
}

template <class Read>
void times_row_major(const float* x, Read read, Index stride, Index n, Index k, float* sums) {
    std::memset(sums, 0, n * sizeof(float));
    Index row = 0;
    for (; row + lines_together <= k; row += lines_together) {
        add_rows<lines_together>(x + row, read, row * stride, stride, n, sums);
    }
    for (; row < k; ++row) {
        add_rows<1>(x + row, read, row * stride, stride, n, sums);
    }
}

template <class Read>
void times_column_major(const float* x, Read read, Index stride, Index n, Index k, float* sums) {
    Index column = 0;
    for (; column + lines_together <= n; column += lines_together) {
        dot_columns<lines_together>(x, read, column * stride, stride, k, sums + column);
    }
    for (; column < n; ++column) {
        dot_columns<1>(x, read, column * stride, stride, k, sums + column);
    }
}

void times_floats(const float* x, const Operand& b, Index n, Index k, float* sums) {
    with_reader(b, [&](auto read) {
        if (b.column_stride == 1) {
            times_row_major(x, read, b.row_stride, n, k, sums);
        } else {
            times_column_major(x, read, b.column_stride, n, k, sums);
        }
    });
}

bool is_in_integers(const Gemm& problem) {
    return lanes >= 8 && is_integer(problem.blocking.unit) && problem.b.row_stride == 1;
}

} // namespace

Index matvec_scratch_floats(const Gemm& problem) {
    const Index floats = round_up(problem.k, lanes) + min(problem.n, block_columns);
    if constexpr (lanes >= 8) {
        return floats + (is_in_integers(problem) ? integer_matvec_scratch_floats(problem.k) : 0);
    }
    return floats;
}

void matvec(const Gemm& problem, float* scratch) {
    const float* x = in_cells(problem.a, 1, problem.k, scratch, problem.k).data;
    float* sums = scratch + round_up(problem.k, lanes);
    for (Index column = 0; column < problem.n; column += block_columns) {
        const Gemm block = problem.part(0, column, 1, block_columns);
        if (!is_in_integers(problem)) {
            (is_block(block.b.values.format) ? times_blocks : times_floats)(x, block.b, block.n, block.k, sums);
        } else if constexpr (lanes >= 8) {
            times_levels(x, block.b, block.n, block.k, sums, sums + min(problem.n, block_columns));
        }
        gemm_finish(block, sums, block.n);
    }
}

} // namespace vernier::kernels::VERNIER_ISA
