#pragma once

// Copying operands of any format and orientation into the forms that tiles read.

#include "kernels/cpu/formats.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/tiles.h"

namespace vernier::kernels::VERNIER_ISA {

constexpr Index panel_floats(Index rows, Index columns) {
    return rows * round_up(columns, tile_columns);
}

/// An odd number of cache lines, so that rows do not compete for cache sets.
constexpr Index padded_stride(Index columns) {
    return round_up(columns, 16) | 16;
}

/// Reads an operand's values as they are to be multiplied.
template <class Known>
struct Reader {
    Input values;
    Format rounding;

    [[nodiscard]] const std::byte* address(Index at) const { return (Known{}(values) + at).data; }
    [[nodiscard]] Floats operator()(Index at, Index count) const {
        const Floats v = load(Known{}(values) + at, count);
        return std::is_same_v<Known, AssumeNothing> ? rounded(rounding, v) : v;
    }
};

template <class Body>
void with_reader(const Operand& matrix, Body body) {
    assuming(matrix.values.format, matrix.rounding == Format::F32,
             [&](auto known) { body(Reader<decltype(known)>{matrix.values, matrix.rounding}); });
}

inline Operand transposed(const Operand& matrix) {
    return {matrix.values, matrix.column_stride, matrix.row_stride, matrix.rounding};
}

/// Widens and rounds a right operand, and fills each row's last vector with zeros.
void pack(const Operand& b, Index depth, Index columns, const Panels& to, Unit unit = Unit::Fma);

/// The same for one in blocks.
void pack_blocks(const Operand& b, Index depth, Index columns, const Panels& to, Unit unit);

/// For an integer unit, as pack_rows().
void pack_integer_rows(const Operand& a, Index rows, Index depth, float* to, Index stride, Unit unit);
/// For an integer unit: one run of a right operand, in memory that has room for the run's padding. If it is
/// column-major, it has at most `lanes` columns.
void pack_integer_run(float* b, Index row_stride, Index column_stride, Index depth, Index columns, const Panels& to,
                      Unit unit);

/// The same as pack() into `panel_floats(rows, columns)` values, with the whole of the last panel filled.
Panels pack_panels(const Operand& matrix, Index rows, Index columns, float* to);

/// The same for a left operand, into rows `stride` apart.
Matrix pack_rows(const Operand& a, Index rows, Index depth, float* to, Index stride, Unit unit);

/// Whether a left operand's memory holds the cells as tiles read them. Read in place, a column-major one would touch a
/// new cache line for every few values.
bool is_in_cells(const Operand& a, Index depth, Unit unit);

/// A left operand: where it is if it is in cells, or else packed.
Matrix in_cells(const Operand& a, Index rows, Index depth, float* to, Index stride, Unit unit = Unit::Fma);

} // namespace vernier::kernels::VERNIER_ISA
