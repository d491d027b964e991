#pragma once

// Multiplying a register tile at a time, for GEMM and attention alike.

#include "kernels/cpu/simd.h"

namespace vernier::kernels::VERNIER_ISA {

// The accumulators, one row of a panel and one broadcast value fill the register file.
constexpr Index tile_rows = 6;
constexpr Index tile_vectors = vector_registers / 8;
constexpr Index tile_columns = tile_vectors * lanes;

/// What the 32 bits of an operand's cell hold.
enum class Cells : std::uint8_t {
    Single, ///< One fp32 value.
    Pairs,  ///< Two bf16 values that follow each other along the summed axis, which is then half as long.
};

/// The left operand of a tile. One of the two strides is 1.
struct Matrix {
    const float* data;
    Index row_stride;
    Index column_stride;
};

/// The part of a matrix that starts at this element.
inline Matrix from(const Matrix& matrix, Index row, Index column) {
    return {matrix.data + row * matrix.row_stride + column * matrix.column_stride, matrix.row_stride,
            matrix.column_stride};
}

/// The right operand: a matrix cut into row-major panels of `tile_columns` columns. Its rows are whole vectors long.
struct Panels {
    float* data;
    Index panel_stride;
    Index row_stride = tile_columns;

    /// A row-major matrix is one whose panels lie side by side.
    static Panels side_by_side(float* data, Index row_stride) { return {data, tile_columns, row_stride}; }

    [[nodiscard]] float* at(Index row, Index column) const {
        return data + column / tile_columns * panel_stride + row * row_stride + column % tile_columns;
    }
    /// The part that starts at this element. Unless the panels lie side by side, that is in a panel's first column.
    [[nodiscard]] Panels from(Index row, Index column) const { return {at(row, column), panel_stride, row_stride}; }
};

/// Where a product goes: c = product + bias + addend. The addend has the stride of `c`, and may be `c`.
struct Destination {
    float* c;
    Index stride;
    const float* addend = nullptr;
    const float* bias = nullptr;
};

/// Multiplies m x k cells of `a`, read in place, by k x n cells of `b`.
void multiply(const Matrix& a, const Panels& b, Index m, Index n, Index k, const Destination& to,
              Cells cells = Cells::Single);

/// Adds the products of two vectors' cells to `sums`. Pairs need a processor with AVX512-BF16.
template <Cells Kind>
[[gnu::always_inline]] inline void add_products(Floats& sums, Floats a, Floats b) {
#if defined(__AVX512F__)
    if constexpr (Kind == Cells::Pairs) {
        // Spelled out, because a flag that allowed the intrinsic would allow the instruction everywhere.
        asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
        return;
    }
#endif
    sums += a * b;
}

/// Whether this instruction set has code for Cells::Pairs.
#if defined(__AVX512F__)
constexpr bool can_have_pairs = true;
#else
constexpr bool can_have_pairs = false;
#endif

} // namespace vernier::kernels::VERNIER_ISA
