// Operands as 16-bit integers. Eight bits are too few: with a scale for every 32 activations, they move the gradient
// of SmolLM2-135M by 8% in the forward products and by 2.5% in the backward ones.
//
// Each line is cut into runs along the summed axis, and a run has one scale, in the first cell of its header. Weights
// are dequantised first, so it does not matter along which axis their blocks lie. The order of a run's values is free
// while both operands agree on it, so a cell takes values that lie a quarter of the run apart, and no lane moves.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// One run of a line whose values fill the lanes, or of `lanes` lines that have one each.
template <bool FillsLanes>
struct Run {
    static constexpr Index step = FillsLanes ? lanes : 1;

    const float* values;
    Index stride;
    Index length; ///< With the zeros that pad it.

    [[nodiscard]] Floats operator[](Index i) const { return load(values + i * stride); }

    /// What its values are multiplied by. A sum of products is at most the product of two norms, so norms below
    /// 2^15.5 keep it within 32 bits. Bytes are summed apart, and need no such limit. It is NaN if any value is.
    [[nodiscard]] Floats factor(Unit unit) const {
        Floats largest[2] = {splat(1e-30F), splat(1e-30F)};
        for (Index i = 0; i < length; i += 2 * step) {
            largest[0] = max(largest[0], abs((*this)[i]));
            largest[1] = max(largest[1], abs((*this)[i + step]));
        }
        const Floats both = max(largest[0], largest[1]);
        const Floats inverse = 1 / (FillsLanes ? splat(max_of_lanes(both)) : both);
        Floats squares[2] = {};
        for (Index i = 0; i < length; i += 2 * step) {
            const Floats x[2] = {(*this)[i] * inverse, (*this)[i + step] * inverse};
            squares[0] += x[0] * x[0];
            squares[1] += x[1] * x[1];
        }
        const Floats sum = squares[0] + squares[1];
        const Floats norm = sqrt(FillsLanes ? splat(sum_of_lanes(sum)) : sum);
        constexpr float largest_integer = 127 * 256 + 127;
        return inverse * at_most((in_bytes(unit) ? 16 * largest_integer : 46000.0F) / norm, largest_integer);
    }

    /// Calls `put(cell, cells)` for the header's first cell, and for those after the header.
    template <class Put>
    void encode(Unit unit, Side side, Put put) const {
        constexpr float whole = 0x1.8p23F; // Adding it rounds, and leaves the integer in the low bits.
        const Floats times = factor(unit);
        const Index quarter = length / 4;
        const Index header = header_cells(unit);
        put(0, (in_bytes(unit) ? 16.0F : 1.0F) / times);
        for (Index i = 0; i < quarter; i += step) {
            const auto integers = [&](Index part) { return bits_of((*this)[i + part * quarter] * times + whole); };
            const Words x[4] = {integers(0), integers(1), integers(2), integers(3)};
            Words cells[2] = {(x[0] & 0xFFFFU) | x[1] << 16U, (x[2] & 0xFFFFU) | x[3] << 16U};
            if (in_bytes(unit)) {
                const auto low_bytes = [&](auto of) {
                    return (of(x[0]) & 255U) | (of(x[1]) & 255U) << 8U | (of(x[2]) & 255U) << 16U | of(x[3]) << 24U;
                };
                const Words low = low_bytes([](Words each) { return each; });
                const Words high = low_bytes([](Words each) { return (each + 128U) >> 8U; });
                cells[0] = side == Side::A ? high : low;
                cells[1] = side == Side::A ? low : high;
            }
            put(header + i, from_bits(cells[0]));
            put(header + quarter + i, from_bits(cells[1]));
        }
    }
};

/// `values` has room for the padding.
void encode_line(float* values, Index count, float* cells, Unit unit, Side side) {
    const Index length = round_up(count, Blocking::depth_multiple);
    std::memset(values + count, 0, (length - count) * sizeof(float));
    Run<true>{values, 1, length}.encode(unit, side, [&](Index cell, Floats v) { store(cells + cell, v); });
}

} // namespace

void pack_integer_rows(const Operand& a, Index rows, Index depth, float* to, Index stride, Unit unit) {
    alignas(64) float values[integer_run];
    for (Index row = 0; row < rows; ++row) {
        for (Index p = 0; p < depth; p += integer_run) {
            const Index count = min(integer_run, depth - p);
            copy(a.from(row, p).values, values, count);
            encode_line(values, count, to + row * stride + cells_for(p, unit), unit, Side::A);
        }
    }
}

void pack_integer_run(float* b, Index row_stride, Index column_stride, Index depth, Index columns, const Panels& to,
                      Unit unit) {
    if (row_stride == 1) {
        constexpr Index stride = padded_stride(cells_for(integer_run, Unit::AmxInt8));
        alignas(64) float cells[lanes * stride];
        for (Index column = 0; column < columns; ++column) {
            encode_line(b + column * column_stride, depth, cells + column * stride, unit, Side::B);
        }
        return pack({cells, 1, stride}, cells_for(depth, unit), columns, to);
    }
    const Index length = round_up(depth, Blocking::depth_multiple);
    std::memset(b + depth * row_stride, 0, (length - depth) * row_stride * sizeof(float));
    for (Index column = 0; column < columns; column += lanes) {
        Run<false>{b + column, row_stride, length}.encode(
            unit, Side::B, [part = to.from(0, column)](Index cell, Floats v) { store(part.at(cell, 0), v); });
    }
}

} // namespace vernier::kernels::VERNIER_ISA
