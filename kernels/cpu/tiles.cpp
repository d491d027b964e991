#include "kernels/cpu/tiles.h"

#include "kernels/cpu/formats.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// Copies the bits, which as a float might be a subnormal number or a NaN that arithmetic would change.
std::uint32_t bits_at(const float* cell) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, cell, sizeof bits);
    return bits;
}

/// Each cell of a row of `a` meets a whole vector of `b`.
template <Unit Kind, Index Rows, Index Vectors>
[[gnu::always_inline]] inline void sum_by_vectors(const Matrix& a, const Panels& b, Index k,
                                                  Floats (&sums)[Rows][Vectors]) {
    const float* column = a.data;
    const float* row = b.data;
#pragma GCC unroll 2
    for (Index p = 0; p < k; ++p, ++column, row += b.row_stride) {
#pragma GCC unroll 16
        for (Index r = 0; r < Rows; ++r) {
            const auto factor = __builtin_bit_cast(Floats, bits_at(column + r * a.row_stride) + Words{});
#pragma GCC unroll 4
            for (Index v = 0; v < Vectors; ++v) {
                add_products<Kind>(sums[r][v], factor, load(row + v * lanes));
            }
        }
    }
}

#if defined(__aarch64__)
/// Two rows of `a` meet two columns of `b`, two cells deep. An odd row stands in for its own partner.
template <Unit Kind, Index Rows, Index Vectors>
[[gnu::always_inline]] inline void sum_by_blocks(const Matrix& a, const Panels& b, Index k,
                                                 Floats (&sums)[Rows][Vectors]) {
    constexpr Index row_pairs = ceil_div(Rows, 2);
    Floats blocks[row_pairs][Vectors][2] = {};
    const auto add_cells = [&](Index p, Index cells) __attribute__((always_inline)) {
        const auto of_row = [&](Index r) {
            const float* first = a.from(min(r, Rows - 1), p).data;
            return cells == 2 ? vld1_f32(first) : vld1_lane_f32(first, float32x2_t{}, 0);
        };
        Floats rows[row_pairs];
#pragma GCC unroll 8
        for (Index r = 0; r < row_pairs; ++r) {
            rows[r] = vcombine_f32(of_row(2 * r), of_row(2 * r + 1));
        }
#pragma GCC unroll 4
        for (Index v = 0; v < Vectors; ++v) {
            const Floats first = load(b.data + p * b.row_stride + v * lanes);
            const Floats second = cells == 2 ? load(b.data + (p + 1) * b.row_stride + v * lanes) : Floats{};
#pragma GCC unroll 8
            for (Index r = 0; r < row_pairs; ++r) {
                add_products<Kind>(blocks[r][v][0], rows[r], interleave<0>(first, second));
                add_products<Kind>(blocks[r][v][1], rows[r], interleave<1>(first, second));
            }
        }
    };
    for (Index p = 0; p + 1 < k; p += 2) {
        add_cells(p, 2);
    }
    if (k % 2 == 1) {
        add_cells(k - 1, 1);
    }
#pragma GCC unroll 16
    for (Index r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
        for (Index v = 0; v < Vectors; ++v) {
            const auto& [left, right] = blocks[r / 2][v];
            sums[r][v] = r % 2 == 0 ? __builtin_shufflevector(left, right, 0, 1, 4, 5)
                                    : __builtin_shufflevector(left, right, 2, 3, 6, 7);
        }
    }
}
#else
template <Unit Kind, Index Rows, Index Vectors>
void sum_by_blocks(const Matrix& a, const Panels& b, Index k, Floats (&sums)[Rows][Vectors]) = delete;
#endif

/// By itself, because with the scaling in sight GCC 12 keeps the sums on the stack.
template <Unit Kind, Index Rows, Index Vectors>
[[gnu::noinline]] void sum_integers(const Matrix a, const Panels b, Index k, Floats (&to)[Rows][Vectors]) {
    Floats sums[Rows][Vectors] = {};
    if constexpr (Kind == Unit::I8mm) {
        sum_by_blocks<Kind>(a, b, k, sums);
    } else {
        sum_by_vectors<Kind>(a, b, k, sums);
    }
#pragma GCC unroll 64
    for (Index i = 0; i < Rows * Vectors; ++i) {
        to[i / Vectors][i % Vectors] = sums[i / Vectors][i % Vectors];
    }
}

/// One run of integers, with its header.
template <Unit Kind, Index Rows, Index Vectors>
[[gnu::always_inline]] inline void sum_run(const Matrix& a, const Panels& b, Index k, Floats (&sums)[Rows][Vectors]) {
    const auto real = [](Floats integers) {
        return __builtin_convertvector(__builtin_bit_cast(Integers, integers), Floats);
    };
    Floats whole[Rows][Vectors];
    [[maybe_unused]] Floats high[Rows][Vectors];
    sum_integers<Kind>(a.from(0, 1), b.from(1, 0), k - 1, whole);
    if constexpr (in_bytes(Kind)) {
        sum_integers<Kind>(a.from(0, 1), b.from(1 + k / 2, 0), k / 2, high);
    }
#pragma GCC unroll 16
    for (Index r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
        for (Index v = 0; v < Vectors; ++v) {
            const Floats sum = in_bytes(Kind) ? real(whole[r][v]) + 256 * real(high[r][v]) : real(whole[r][v]);
            sums[r][v] = sum * load(b.data + v * lanes) * a.data[r * a.row_stride];
        }
    }
}

/// One register tile. Its last vector holds `last_count` columns.
template <Unit Kind, Index Rows, Index Vectors>
void tile(const Matrix& a, const Panels& b, Index k, Index last_count, const Destination& to) {
    Floats sums[Rows][Vectors] = {};
    const auto [c, stride, addend, bias] = to;
#pragma GCC unroll 16
    for (Index r = 0; r < Rows; ++r) {
#pragma GCC unroll 4
        for (Index v = 0; v < Vectors; ++v) {
            __builtin_prefetch(c + r * stride + v * lanes, 1);
        }
    }

    if constexpr (is_integer(Kind)) {
        sum_run<Kind>(a, b, k, sums);
    } else if constexpr (Kind == Unit::Bfmmla) {
        sum_by_blocks<Kind>(a, b, k, sums);
    } else {
        sum_by_vectors<Kind>(a, b, k, sums);
    }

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
template <Unit Kind, std::size_t... Size>
TileFunction tile_function(Index rows, Index vectors, std::index_sequence<Size...> /*sizes*/) {
    static constexpr TileFunction table[] = {tile<Kind, Size / tile_vectors + 1, Size % tile_vectors + 1>...};
    return table[(rows - 1) * tile_vectors + vectors - 1];
}

template <Unit Kind>
void multiply_tiles(const Matrix& a, const Panels& b, Index m, Index n, Index k, const Destination& to) {
    Index row = 0;
    // A tile of one vector needs more rows, or each sum waits for its last product.
    for (; n <= lanes && row + 2 * tile_rows <= m; row += 2 * tile_rows) {
        tile<Kind, 2 * tile_rows, 1>(a.from(row, 0), b, k, n, to.from(row, 0));
    }
    for (; row < m; row += tile_rows) {
        for (Index column = 0; column < n; column += tile_columns) {
            const Index columns = min(tile_columns, n - column);
            const Index vectors = ceil_div(columns, lanes);
            const TileFunction function = tile_function<Kind>(min(tile_rows, m - row), vectors,
                                                              std::make_index_sequence<tile_rows * tile_vectors>{});
            function(a.from(row, 0), b.from(0, column), k, columns - (vectors - 1) * lanes, to.from(row, column));
        }
    }
}

void multiply_run(const Matrix& a, const Panels& b, Index m, Index n, Index k, const Destination& to, Unit unit) {
    if constexpr (lanes == 16) {
        if (unit == Unit::AmxInt8) {
            return multiply_bytes_on_amx(a, b, m, n, k, to);
        }
    }
    if constexpr (lanes >= 8) {
        if (unit == Unit::Vnni) {
            return multiply_tiles<Unit::Vnni>(a, b, m, n, k, to);
        }
    }
    multiply_tiles<pair_unit == Unit::Bfmmla ? Unit::I8mm : Unit::Int16>(a, b, m, n, k, to);
}

} // namespace

void multiply(const Matrix& a, const Panels& b, Index m, Index n, Index k, const Destination& to, Unit unit) {
    if (is_integer(unit)) {
        for (Index p = 0, run = cells_for(integer_run, unit); p < k; p += run) {
            multiply_run(a.from(0, p), b.from(p, 0), m, n, min(run, k - p),
                         p == 0 ? to : Destination{to.c, to.stride, to.c}, unit);
        }
        return;
    }
    if constexpr (pair_unit == Unit::Avx512Bf16) {
        if (unit == Unit::Amx) {
            return multiply_on_amx(a, b, m, n, k, to);
        }
    }
    if (in_pairs(unit)) {
        return multiply_tiles<pair_unit>(a, b, m, n, k, to);
    }
    multiply_tiles<Unit::Fma>(a, b, m, n, k, to);
}

} // namespace vernier::kernels::VERNIER_ISA
