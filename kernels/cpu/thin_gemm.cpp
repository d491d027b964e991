// The gradient of a matrix with few rows or few columns, such as an adapter's: a sum over tokens of outer products. The
// wide operand is used only a few times, so packing it would cost more than multiplying by it. It is read once, where
// it lies. Every element sums its products in the order of the tokens, however the result is split.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// Bounds the sums, which are revisited for every few tokens.
constexpr Index block_columns = 1024;
/// Their vectors stay in registers while they meet each row of sums.
constexpr Index tokens_together = 8;
/// Each sum waits for its last multiply-add, so several are built up side by side.
constexpr Index rows_together = 4;
/// An odd number of cache lines, so that rows of sums do not compete for cache sets.
constexpr Index sums_stride = block_columns + 16;

/// An operand with a row for each token.
struct Side {
    Operand by_token;
    Index width;
};

Side left_side(const Gemm& problem) {
    return {{problem.a.values, problem.a.column_stride, 1, problem.a.rounding}, problem.m};
}

Side right_side(const Gemm& problem) {
    return {problem.b, problem.n};
}

/// The thin operand's values for some tokens, padded with zeros.
struct Factors {
    float at[tokens_together][most_thin] = {};
    Index rows;
};

/// Adds to the sums the outer products of the factors with `tokens` rows of the wide operand, from `start` on.
template <class Read>
[[gnu::always_inline]] inline void add_outer_products(const Factors& factors, Index tokens, Read read, Index start,
                                                      const Side& wide, float* sums) {
    const Index stride = wide.by_token.row_stride;
    const Index rows = factors.rows;
    for_each_vector(wide.width, [&](Index i, Index count) {
        Floats values[tokens_together];
#pragma GCC unroll 8
        for (Index token = 0; token < tokens_together; ++token) {
            __builtin_prefetch(read.address(start + (token + tokens_together) * stride + i), 0, 2);
            values[token] = token < tokens ? read(start + token * stride + i, count) : Floats{};
        }
        for (Index first = 0; first < rows; first += rows_together) {
            Floats part[rows_together];
#pragma GCC unroll 4
            for (Index row = 0; row < rows_together; ++row) {
                part[row] = load(sums + (first + row) * sums_stride + i);
            }
#pragma GCC unroll 8
            for (Index token = 0; token < tokens_together; ++token) {
#pragma GCC unroll 4
                for (Index row = 0; row < rows_together; ++row) {
                    part[row] += factors.at[token][first + row] * values[token];
                }
            }
#pragma GCC unroll 4
            for (Index row = 0; row < rows_together; ++row) {
                store(sums + (first + row) * sums_stride + i, part[row]);
            }
        }
    });
}

/// Leaves a row of sums for each column of `thin`.
void sum_over_tokens(const Side& thin, const Side& wide, Index tokens, float* sums) {
    const Index rows = round_up(thin.width, rows_together);
    std::memset(sums, 0, rows * sums_stride * sizeof(float));
    with_reader(wide.by_token, [=](auto read) {
        for (Index first = 0; first < tokens; first += tokens_together) {
            const Index count = min(tokens_together, tokens - first);
            Factors factors{.rows = rows};
            for (Index token = 0; token < count; ++token) {
                const Operand of_token = thin.by_token.from(first + token, 0);
                round(of_token.values, of_token.rounding, 1, factors.at[token], thin.width);
            }
            add_outer_products(factors, count, read, first * wide.by_token.row_stride, wide, sums);
        }
    });
}

void with_few_rows(const Gemm& problem, float* sums) {
    for (Index first = 0; first < problem.n; first += block_columns) {
        const Gemm block = problem.part(0, first, problem.m, block_columns);
        sum_over_tokens(left_side(block), right_side(block), block.k, sums);
        gemm_finish(block, sums, sums_stride);
    }
}

void with_few_columns(const Gemm& problem, float* transposed) {
    for (Index first = 0; first < problem.m; first += block_columns) {
        const Gemm block = problem.part(first, 0, block_columns, problem.n);
        sum_over_tokens(right_side(block), left_side(block), block.k, transposed);
        for (Index row = 0; row < block.m; ++row) {
            float sums[most_thin];
            for (Index column = 0; column < block.n; ++column) {
                sums[column] = transposed[column * sums_stride + row];
            }
            gemm_finish(block.part(row, 0, 1, block.n), sums, block.n);
        }
    }
}

} // namespace

Index thin_gemm_scratch_floats(const Gemm& problem) {
    return round_up(min(problem.m, problem.n), rows_together) * sums_stride;
}

void thin_gemm(const Gemm& problem, float* scratch) {
    (problem.m <= problem.n ? with_few_rows : with_few_columns)(problem, scratch);
}

} // namespace vernier::kernels::VERNIER_ISA
