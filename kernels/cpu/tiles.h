#pragma once

// Multiplying a register tile at a time, for GEMM and attention alike.

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/simd.h"

namespace vernier::kernels::VERNIER_ISA {

// The accumulators, one row of a panel and one broadcast value fill the register file.
constexpr Index tile_rows = 6;
constexpr Index tile_vectors = vector_registers / 8;
constexpr Index tile_columns = tile_vectors * lanes;

/// This instruction set's unit for bf16 in vector registers.
#if defined(__AVX512F__)
constexpr Unit pair_unit = Unit::Avx512Bf16;
#elif defined(__aarch64__)
constexpr Unit pair_unit = Unit::Bfmmla;
#else
constexpr Unit pair_unit = Unit::Fma;
#endif

/// Operands are made of 32-bit cells. One holds an fp32 value, or 16-bit integers, or else a pair: two bf16 values that
/// follow each other along the summed axis.
constexpr bool in_pairs(Unit unit) {
    return pair_unit != Unit::Fma && unit != Unit::Fma && !is_integer(unit);
}

/// Whether it takes a 16-bit integer as two signed bytes. A run of A then has its high bytes first, and one of B its
/// low ones. So the product of two whole runs is the cross terms, and that of A's first half and B's second is of the
/// high bytes. The low bytes' own product is left out.
constexpr bool in_bytes(Unit unit) {
    return unit == Unit::AmxInt8 || unit == Unit::I8mm;
}

/// Before each run of integers. AMX loads whole cache lines.
constexpr Index header_cells(Unit unit) {
    return unit == Unit::AmxInt8 ? 16 : 1;
}

constexpr Index values_in_cell(Unit unit) {
    return in_pairs(unit) || is_integer(unit) ? 2 : 1;
}

/// The cells that so many values along the summed axis take.
constexpr Index cells_for(Index depth, Unit unit) {
    if (is_integer(unit)) {
        return round_up(depth, Blocking::depth_multiple) / 2 + ceil_div(depth, integer_run) * header_cells(unit);
    }
    return ceil_div(depth, values_in_cell(unit));
}

/// The left operand of a tile, which is row-major.
struct Matrix {
    const float* data;
    Index row_stride;

    /// The part that starts at this cell.
    [[nodiscard]] Matrix from(Index row, Index column) const { return {data + row * row_stride + column, row_stride}; }
};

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

    [[nodiscard]] Destination from(Index row, Index column) const {
        const Index at = row * stride + column;
        return {c + at, stride, advanced(addend, at), advanced(bias, column)};
    }
};

/// Multiplies m x k cells of `a` by k x n cells of `b`.
void multiply(const Matrix& a, const Panels& b, Index m, Index n, Index k, const Destination& to, Unit unit);

/// The same on AMX's tile registers.
void multiply_on_amx(const Matrix& a, const Panels& b, Index m, Index n, Index k, Destination to);
/// For one run of integers.
void multiply_bytes_on_amx(const Matrix& a, const Panels& b, Index m, Index n, Index k, const Destination& to);
/// KernelSet::multiply_add on them.
void multiply_add_on_amx(Index passes, float* totals);

/// One instruction of a unit that works on vector registers. They are spelled out, because a flag that allowed their
/// intrinsics would allow them everywhere.
template <Unit Kind>
[[gnu::always_inline]] inline void add_products(Floats& sums, Floats a, Floats b) {
    if constexpr (Kind == Unit::Fma) {
        sums += a * b;
#if defined(__AVX2__)
    } else if constexpr (Kind == Unit::Int16) {
        Floats products;
        asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+v"(sums), "=&v"(products) : "v"(a), "v"(b));
    } else if constexpr (Kind == Unit::Vnni && lanes == 8) { // NOLINT(bugprone-branch-clone): the asm differs
        asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums) : "x"(a), "x"(b));
    } else if constexpr (Kind == Unit::Vnni) {
        asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    } else {
        asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
#elif defined(__x86_64__)
    } else {
        asm("pmaddwd %2, %1\n\tpaddd %1, %0" : "+x"(sums), "+x"(a) : "x"(b));
#else
    } else if constexpr (Kind == Unit::I8mm) {
        asm(".arch armv8.2-a+bf16+i8mm\n\tsmmla %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
    } else {
        // Two rows of two cells times two columns of two cells give a 2 x 2 block of sums.
        asm(".arch armv8.2-a+bf16+i8mm\n\tbfmmla %0.4s, %1.8h, %2.8h" : "+w"(sums) : "w"(a), "w"(b));
#endif
    }
}

} // namespace vernier::kernels::VERNIER_ISA
