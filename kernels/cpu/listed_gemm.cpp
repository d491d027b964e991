// The product behind convolutions. Nothing is packed: the windows of an image overlap, so the image is small beside
// the matrix that they make, and stays in the cache where that would not.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/simd.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

constexpr Index most_vectors = vector_registers == 32 ? 4 : 2;

/// Each row takes a general register as well as its sums.
constexpr Index rows_for(Index vectors) {
    return min(8, (vector_registers - 1 - vectors) / vectors);
}

/// Only the last vector may be short of `lanes`. Rows beyond the last repeat it, and are not stored.
template <Index Vectors, bool Whole>
void multiply_tile(const ListedGemm& p, Index row, Index column) {
    constexpr Index rows = rows_for(Vectors);
    const Index last = Whole ? lanes : p.n - column - (Vectors - 1) * lanes;
    const auto count_of = [=](Index v) { return v + 1 < Vectors ? lanes : last; };
    const float* a[rows];
    Floats sums[rows][Vectors] = {};
#pragma GCC unroll 8
    for (Index i = 0; i < rows; ++i) {
        a[i] = p.a + p.a_rows[min(row + i, p.m - 1)];
    }
    const float* b = p.b + column;
    for (const Index *depth = p.a_columns, *end = depth + p.k; depth != end; ++depth, b += p.b_stride) {
        Floats factors[Vectors];
#pragma GCC unroll 4
        for (Index v = 0; v < Vectors; ++v) {
            factors[v] = load(b + v * lanes, count_of(v));
        }
#pragma GCC unroll 8
        for (Index i = 0; i < rows; ++i) {
            const Floats x = splat(a[i][*depth]);
#pragma GCC unroll 4
            for (Index v = 0; v < Vectors; ++v) {
                sums[i][v] += x * factors[v];
            }
        }
    }
#pragma GCC unroll 8
    for (Index i = 0; i < rows; ++i) {
        if (row + i < p.m) {
            float* c = p.c + (p.c_rows != nullptr ? p.c_rows[row + i] : (row + i) * p.n) + column;
#pragma GCC unroll 4
            for (Index v = 0; v < Vectors; ++v) {
                const Floats before = p.adds ? load(c + v * lanes, count_of(v)) : Floats{};
                store(c + v * lanes, before + sums[i][v], count_of(v));
            }
        }
    }
}

template <Index Vectors>
void multiply_columns(const ListedGemm& p, Index column) {
    if constexpr (Vectors > 1) {
        if (p.n - column <= (Vectors - 1) * lanes) {
            return multiply_columns<Vectors - 1>(p, column);
        }
    }
    for (Index row = 0; row < p.m; row += rows_for(Vectors)) {
        if (p.n - column >= Vectors * lanes) {
            multiply_tile<Vectors, true>(p, row, column);
        } else {
            multiply_tile<Vectors, false>(p, row, column);
        }
    }
}

} // namespace

void listed_gemm(const ListedGemm& problem) {
    for (Index column = 0; column < problem.n; column += most_vectors * lanes) {
        multiply_columns<most_vectors>(problem, column);
    }
}

} // namespace vernier::kernels::VERNIER_ISA
