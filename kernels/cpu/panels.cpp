#include "kernels/cpu/panels.h"

#include "kernels/cpu/isa_kernels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

// An operand is read as lines, which are its rows or its columns: whichever are contiguous. Each kind of line below
// gives `count` cells from the i-th on, and zeros for the other lanes.

template <class Read>
struct Lines {
    Read read;
    Index stride;

    [[nodiscard]] const std::byte* address(Index line, Index i) const { return read.address(line * stride + i); }
    [[nodiscard]] Floats operator()(Index line, Index i, Index count) const { return read(line * stride + i, count); }
};

/// Both are bf16 numbers already.
[[maybe_unused]] Floats paired(Floats first, Floats second) {
    return from_bits(bits_of(first) >> 16U | bits_of(second));
}

/// Lines that run across the summed axis, two of which make a line of pairs.
template <class Read>
struct PairedLines {
    Lines<Read> lines;
    Index depth;

    [[nodiscard]] const std::byte* address(Index line, Index i) const { return lines.address(2 * line, i); }
    [[nodiscard]] Floats operator()(Index line, Index i, Index count) const {
        return paired(lines(2 * line, i, count), 2 * line + 1 < depth ? lines(2 * line + 1, i, count) : Floats{});
    }
};

template <int Parity, std::size_t... Lane>
Floats every_other(Floats a, Floats b, std::index_sequence<Lane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (2 * Lane + Parity)...);
}

/// Lines that run along the summed axis.
template <class Read>
struct LinesOfPairs {
    Lines<Read> lines;
    Index depth;

    [[nodiscard]] const std::byte* address(Index line, Index i) const { return lines.address(line, 2 * i); }
    [[nodiscard]] Floats operator()(Index line, Index i, Index /*count*/) const {
        const Index left = depth - 2 * i;
        if (std::is_same_v<Read, Reader<Assume<Format::BF16>>> && left >= 2 * lanes) {
            Floats pairs; // A line of odd length leaves the next one at no float's address.
            std::memcpy(&pairs, address(line, i), sizeof pairs);
            return pairs;
        }
        const Floats low = lines(line, 2 * i, min(left, lanes));
        const Floats high = left > lanes ? lines(line, 2 * i + lanes, min(left - lanes, lanes)) : Floats{};
        constexpr auto all = std::make_index_sequence<lanes>{};
        return paired(every_other<0>(low, high, all), every_other<1>(low, high, all));
    }
};

/// Calls `body(lines)` for an operand whose rows are the summed axis, `depth` long.
template <class Body>
void with_lines(const Operand& b, bool by_rows, Index depth, Unit unit, Body body) {
    with_reader(b, [&]<class Read>(Read read) {
        const Lines<Read> lines{read, by_rows ? b.row_stride : b.column_stride};
        if constexpr (pair_unit != Unit::Fma && !std::is_same_v<Read, Reader<Assume<Format::F16>>>) {
            if (in_pairs(unit)) {
                return by_rows ? body(PairedLines<Read>{lines, depth}) : body(LinesOfPairs<Read>{lines, depth});
            }
        }
        body(lines);
    });
}

template <class Read>
void copy_lines(Read read, Index lines, Index length, Panels to) {
    constexpr Index lines_ahead = 4; // The lines are far apart, which the hardware does not prefetch.
    for (Index line = 0; line < lines; ++line) {
        for_each_vector(length, [&](Index i, Index count) {
            __builtin_prefetch(read.address(line + lines_ahead, i));
            store(to.at(line, i), read(line, i, count));
        });
    }
}

template <class Read>
void transpose_block(Read read, Index line, Index i, Index lines, Index length, float* to, Index stride) {
    Floats block[lanes];
#pragma GCC unroll 16
    for (Index j = 0; j < lanes; ++j) {
        block[j] = j < lines ? read(line + j, i, length) : Floats{};
        __builtin_prefetch(read.address(line + j + lanes, i), 0, 2);
    }
    transpose(block);
#pragma GCC unroll 16
    for (Index j = 0; j < lanes; ++j) {
        if (j < length) {
            store(to + j * stride, block[j]);
        }
    }
}

template <class Read>
void transpose_lines(Read read, Index lines, Index length, Panels to) {
    for (Index line = 0; line < lines; line += lanes) {
        for (Index i = 0; i < length; i += lanes) {
            if (i + lanes <= length && line + lanes <= lines) {
                transpose_block(read, line, i, lanes, lanes, to.at(i, line), to.row_stride);
            } else {
                transpose_block(read, line, i, lines - line, min(lanes, length - i), to.at(i, line), to.row_stride);
            }
        }
    }
}

/// Copies an operand whose rows are the summed axis, as it is or as its transpose.
void copy_cells(const Operand& b, Index depth, Index columns, bool turns, const Panels& to, Unit unit) {
    const bool by_rows = turns ? b.row_stride != 1 : b.column_stride == 1;
    const Index lines = by_rows ? cells_for(depth, unit) : columns;
    const Index length = by_rows ? columns : cells_for(depth, unit);
    with_lines(b, by_rows, depth, unit, [&](auto read) {
        by_rows == turns ? transpose_lines(read, lines, length, to) : copy_lines(read, lines, length, to);
    });
}

} // namespace

void pack(const Operand& b, Index depth, Index columns, const Panels& to, Unit unit) {
    copy_cells(b, depth, columns, false, to, unit);
}

/// A piece at a time is dequantised where it stays in the cache: a few stored rows, or a few blocks of many.
void pack_blocks(const Operand& b, Index depth, Index columns, const Panels& to, Unit unit) {
    constexpr Index most_columns = 64;
    alignas(64) float piece[integer_run * padded_stride(most_columns)];
    const bool by_rows = b.column_stride == 1;
    const Index stride = padded_stride(by_rows ? most_columns : integer_run);
    const Operand staged{piece, by_rows ? stride : 1, by_rows ? 1 : stride, b.rounding};
    for (Index column = 0, step = by_rows ? most_columns : lanes; column < columns; column += step) {
        for (Index p = 0; p < depth; p += integer_run) {
            const Index rows = min(integer_run, depth - p);
            const Index width = min(step, columns - column);
            dequantize_lines(b.from(p, column), by_rows ? rows : width, by_rows ? width : rows, piece, stride);
            const Panels part = to.from(cells_for(p, unit), column);
            if (is_integer(unit)) {
                pack_integer_run(piece, staged.row_stride, staged.column_stride, rows, width, part, unit);
            } else {
                pack(staged, rows, width, part, unit);
            }
        }
    }
}

Panels pack_panels(const Operand& matrix, Index rows, Index columns, float* to) {
    const Panels panels{to, rows * tile_columns};
    pack(matrix, rows, columns, panels);
    for (Index column = round_up(columns, lanes); column % tile_columns != 0; column += lanes) {
        for (Index row = 0; row < rows; ++row) {
            store(panels.at(row, column), Floats{});
        }
    }
    return panels;
}

Matrix pack_rows(const Operand& a, Index rows, Index depth, float* to, Index stride, Unit unit) {
    if (is_integer(unit)) {
        pack_integer_rows(a, rows, depth, to, stride, unit);
    } else {
        copy_cells(transposed(a), depth, rows, true, Panels::side_by_side(to, stride), unit);
    }
    return {to, stride};
}

bool is_in_cells(const Operand& a, Index depth, Unit unit) {
    const bool is_in_pairs = a.values.format == Format::BF16 && depth % 2 == 0 && a.row_stride % 2 == 0;
    return a.is_packed || (a.column_stride == 1 && !is_integer(unit) && (in_pairs(unit) ? is_in_pairs : a.is_plain()));
}

Matrix in_cells(const Operand& a, Index rows, Index depth, float* to, Index stride, Unit unit) {
    return is_in_cells(a, depth, unit) ? Matrix{a.values.floats(), a.row_stride / values_in_cell(unit)}
                                       : pack_rows(a, rows, depth, to, stride, unit);
}

} // namespace vernier::kernels::VERNIER_ISA
