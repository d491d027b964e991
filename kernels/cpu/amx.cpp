// Products on Intel's AMX. It has eight tile registers of up to 16 rows of 16 cells, and one instruction adds the
// product of two to a third. Operands in pairs are already as it reads them. Four registers hold a 2 x 2 block of sums,
// and two each of A and B. Their shapes are set to fit an edge, so nothing is padded, and nothing outside an operand is
// read.

#include "kernels/cpu/formats.h"
#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/tiles.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

constexpr Index side = 16;

constexpr int sums_tile(int row, int column) {
    return 2 * row + column;
}
constexpr int a_tile(int row) {
    return 4 + row;
}
constexpr int b_tile(int column) {
    return 6 + column;
}

/// What `ldtilecfg` reads.
struct alignas(64) Shapes {
    std::uint8_t palette = 1;
    std::uint8_t reserved[15] = {};
    std::uint16_t row_bytes[16] = {};
    std::uint8_t rows[16] = {};

    /// A register of no size must have neither extent.
    void set(int tile, Index height, Index cells) {
        if (height > 0 && cells > 0) {
            rows[tile] = static_cast<std::uint8_t>(min(height, side));
            row_bytes[tile] = static_cast<std::uint16_t>(min(cells, side) * sizeof(float));
        }
    }
};

/// For blocks of at most 32 x 32 sums, which take at most 16 cells of depth at a time.
void configure(Index rows, Index columns, Index depth) {
    Shapes shapes;
    for (int i = 0; i < 2; ++i) {
        shapes.set(a_tile(i), rows - i * side, depth);
        shapes.set(b_tile(i), depth, columns - i * side);
        for (int j = 0; j < 2; ++j) {
            shapes.set(sums_tile(i, j), rows - i * side, columns - j * side);
        }
    }
    asm volatile("ldtilecfg %0" : : "m"(shapes));
}

/// Or the system would save and restore 8 KiB at each switch of threads.
void release() {
    asm volatile("tilerelease");
}

template <int Tile>
void load_tile(const float* from, Index stride) {
    asm volatile("tileloadd (%0,%1,4), %%tmm%c2" : : "r"(from), "r"(stride), "i"(Tile) : "memory");
}

/// With the hint that it is not read again soon, which leaves L1 to A.
template <int Tile>
void stream_tile(const float* from, Index stride) {
    asm volatile("tileloaddt1 (%0,%1,4), %%tmm%c2" : : "r"(from), "r"(stride), "i"(Tile) : "memory");
}

template <int Tile>
void store_tile(float* to, Index stride) { // NOLINT(readability-non-const-parameter): the instruction writes there
    asm volatile("tilestored %%tmm%c2, (%0,%1,4)" : : "r"(to), "r"(stride), "i"(Tile) : "memory");
}

template <int Tile>
void zero_tile() {
    asm volatile("tilezero %%tmm%c0" : : "i"(Tile));
}

template <int Row, int Column, Unit Kind = Unit::Amx>
void add_tile_product() {
    if constexpr (Kind == Unit::Amx) { // NOLINT(bugprone-branch-clone): the asm differs
        asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0"
                     :
                     : "i"(sums_tile(Row, Column)), "i"(a_tile(Row)), "i"(b_tile(Column)));
    } else {
        asm volatile("tdpbssd %%tmm%c2, %%tmm%c1, %%tmm%c0"
                     :
                     : "i"(sums_tile(Row, Column)), "i"(a_tile(Row)), "i"(b_tile(Column)));
    }
}

/// Calls `body<row, column>()` for each register of a block.
template <int Rows, int Columns, class Body>
[[gnu::flatten]] void for_each_tile(Body body) {
    [&]<int... Tile>(std::integer_sequence<int, Tile...>) {
        (body.template operator()<Tile / Columns, Tile % Columns>(), ...);
    }(std::make_integer_sequence<int, Rows * Columns>{});
}

/// The sums start from the addend or from the bias.
template <int Rows, int Columns, Unit Kind>
void multiply_block(const Matrix a, const Panels b, Index k, const Destination to) {
    for_each_tile<Rows, Columns>([&]<int Row, int Column>() {
        const Destination part = to.from(Row * side, Column * side);
        if (part.addend != nullptr) {
            load_tile<sums_tile(Row, Column)>(part.addend, part.stride);
        } else if (part.bias != nullptr) {
            load_tile<sums_tile(Row, Column)>(part.bias, 0);
        } else {
            zero_tile<sums_tile(Row, Column)>();
        }
    });
    for (Index p = 0; p < k; p += side) {
        for_each_tile<Rows, Columns>([&]<int Row, int Column>() {
            if constexpr (Column == 0) {
                load_tile<a_tile(Row)>(a.from(Row * side, p).data, a.row_stride);
            }
            if constexpr (Row == 0) {
                stream_tile<b_tile(Column)>(b.at(p, Column * side), b.row_stride);
            }
            add_tile_product<Row, Column, Kind>();
        });
    }
    for_each_tile<Rows, Columns>([&]<int Row, int Column>() {
        store_tile<sums_tile(Row, Column)>(to.from(Row * side, Column * side).c, to.stride);
    });
}

/// Calls `body(first, count)` for the whole multiples in an extent, and then for the rest.
template <class Body>
void whole_then_rest(Index extent, Index multiple, Body body) {
    const Index whole = extent / multiple * multiple;
    if (whole > 0) {
        body(0, whole);
    }
    if (whole < extent) {
        body(whole, extent - whole);
    }
}

/// Calls `body(multiply_block, row, column)` for each block of a result, with the registers shaped for it.
template <Unit Kind, class Body>
void for_each_block(Index m, Index n, Index k, Body body) {
    whole_then_rest(m, 2 * side, [&](Index first_row, Index rows) {
        whole_then_rest(n, 2 * side, [&](Index first_column, Index columns) {
            const auto block = rows > side ? (columns > side ? multiply_block<2, 2, Kind> : multiply_block<2, 1, Kind>)
                                           : (columns > side ? multiply_block<1, 2, Kind> : multiply_block<1, 1, Kind>);
            configure(rows, columns, k);
            for (Index row = first_row; row < first_row + rows; row += 2 * side) {
                for (Index column = first_column; column < first_column + columns; column += 2 * side) {
                    body(block, row, column);
                }
            }
        });
    });
}

using BlockSums = float[2 * side][2 * side];

/// Joins the integer sums of a block's bytes, and scales them.
void store_scaled(const BlockSums& cross, const BlockSums& high, const Matrix& a, const Panels& b, Index m, Index n,
                  const Destination& to) {
    const auto real = [](const float* sums) {
        return __builtin_convertvector(__builtin_bit_cast(Integers, load(sums)), Floats);
    };
    for (Index row = 0; row < m; ++row) {
        for_each_vector(n, [&](Index i, Index count) {
            const Destination part = to.from(row, i);
            Floats sum = (real(cross[row] + i) + 256 * real(high[row] + i)) * load(b.data + i) * *a.from(row, 0).data;
            sum += part.bias != nullptr ? load(part.bias, count) : Floats{};
            store(part.c, part.addend != nullptr ? sum + load(part.addend, count) : sum, count);
        });
    }
}

} // namespace

void multiply_on_amx(const Matrix& a, const Panels& b, Index m, Index n, Index k, Destination to) {
    if (to.addend != nullptr && to.bias != nullptr) {
        for (Index row = 0; row < m; ++row) {
            add(to.addend + row * to.stride, to.bias, to.c + row * to.stride, n);
        }
        to = {to.c, to.stride, to.c};
    }
    whole_then_rest(k, side, [&](Index first, Index depth) {
        for_each_block<Unit::Amx>(m, n, depth, [&](auto block, Index row, Index column) {
            block(a.from(row, first), b.from(first, column), depth, to.from(row, column));
        });
        to = {to.c, to.stride, to.c};
    });
    release();
}

void multiply_bytes_on_amx(const Matrix& a, const Panels& b, Index m, Index n, Index k, const Destination& to) {
    constexpr Index header = header_cells(Unit::AmxInt8);
    const Index half = (k - header) / 2;
    alignas(64) BlockSums cross;
    alignas(64) BlockSums high;
    for_each_block<Unit::AmxInt8>(m, n, half, [&](auto block, Index row, Index column) {
        block(a.from(row, header), b.from(header, column), 2 * half, {cross[0], 2 * side});
        block(a.from(row, header), b.from(header + half, column), half, {high[0], 2 * side});
        store_scaled(cross, high, a.from(row, 0), b.from(0, column), min(2 * side, m - row), min(2 * side, n - column),
                     to.from(row, column));
    });
    release();
}

void multiply_add_on_amx(Index passes, float* totals) {
    constexpr std::uint32_t two_ones = 0x3F803F80;
    float ones[side];
    store(ones, __builtin_bit_cast(Floats, two_ones + Words{}));
    configure(2 * side, 2 * side, side);
    for_each_tile<2, 2>([&]<int Row, int Column>() {
        load_tile<a_tile(Row)>(ones, 0);
        load_tile<b_tile(Column)>(ones, 0);
        zero_tile<sums_tile(Row, Column)>();
    });
    for (Index pass = 0; pass < passes; ++pass) {
        for_each_tile<2, 2>([]<int Row, int Column>() { add_tile_product<Row, Column>(); });
    }
    for_each_tile<2, 2>([&]<int Row, int Column>() {
        store_tile<sums_tile(Row, Column)>(totals + sums_tile(Row, Column) * side * side, side);
    });
    release();
}

} // namespace vernier::kernels::VERNIER_ISA
