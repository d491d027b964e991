#include "kernels/cpu/tiles.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// Copies the bits, which as a float might be a subnormal number or a NaN that arithmetic would change.
Floats broadcast(const float* cell) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, cell, sizeof bits);
    return __builtin_bit_cast(Floats, bits + Words{});
}

/// One register tile. Its last vector holds `last_count` columns.
template <Cells Kind, Index Rows, Index Vectors>
void tile(const Matrix& a, const Panels& b, Index k, Index last_count, const Destination& to) {
    Floats sums[Rows][Vectors] = {};
#pragma GCC unroll 16
    for (Index r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
        for (Index v = 0; v < Vectors; ++v) {
            __builtin_prefetch(to.c + r * to.stride + v * lanes, 1);
        }
    }

    const float* column = a.data;
    const float* row = b.data;
#pragma GCC unroll 2
    for (Index p = 0; p < k; ++p, column += a.column_stride, row += b.row_stride) {
#pragma GCC unroll 16
        for (Index r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
            for (Index v = 0; v < Vectors; ++v) {
                add_products<Kind>(sums[r][v], broadcast(column + r * a.row_stride), load(row + v * lanes));
            }
        }
    }

    const auto [c, stride, addend, bias] = to;
#pragma GCC unroll 16
    for (Index r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
        for (Index v = 0; v < Vectors; ++v) {
            const Index count = v + 1 < Vectors ? lanes : last_count;
            Floats result = sums[r][v];
            if (bias != nullptr) {
                result += load(bias + v * lanes, count);
            }
            if (addend != nullptr) {
                result += load(addend + r * stride + v * lanes, count);
            }
            store(c + r * stride + v * lanes, result, count);
        }
    }
}

using TileFunction = void (*)(const Matrix&, const Panels&, Index, Index, const Destination&);

/// The tile function for an edge of this size.
template <Cells Kind, std::size_t... Size>
TileFunction tile_function(Index rows, Index vectors, std::index_sequence<Size...> /*sizes*/) {
    static constexpr TileFunction table[] = {tile<Kind, Size / tile_vectors + 1, Size % tile_vectors + 1>...};
    return table[(rows - 1) * tile_vectors + vectors - 1];
}

template <Cells Kind>
void multiply_tiles(const Matrix& a, const Panels& b, Index m, Index n, Index k, const Destination& to) {
    for (Index row = 0; row < m; row += tile_rows) {
        for (Index column = 0; column < n; column += tile_columns) {
            const Index columns = min(tile_columns, n - column);
            const Index vectors = ceil_div(columns, lanes);
            const Index offset = row * to.stride + column;
            const Destination part{to.c + offset, to.stride, to.addend != nullptr ? to.addend + offset : nullptr,
                                   to.bias != nullptr ? to.bias + column : nullptr};
            const TileFunction function = tile_function<Kind>(min(tile_rows, m - row), vectors,
                                                              std::make_index_sequence<tile_rows * tile_vectors>{});
            function(from(a, row, 0), b.from(0, column), k, columns - (vectors - 1) * lanes, part);
        }
    }
}

} // namespace

void multiply(const Matrix& a, const Panels& b, Index m, Index n, Index k, const Destination& to, Cells cells) {
    if constexpr (can_have_pairs) {
        if (cells == Cells::Pairs) {
            return multiply_tiles<Cells::Pairs>(a, b, m, n, k, to);
        }
    }
    multiply_tiles<Cells::Single>(a, b, m, n, k, to);
}

} // namespace vernier::kernels::VERNIER_ISA
