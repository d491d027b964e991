#pragma once

// Tiles in shared memory, and their products on tensor cores. A warp owns 16 rows of a product.

#include "kernels/cuda/vector.h"

namespace vernier::kernels::cuda {

template <Format F>
using ElementOf =
    std::conditional_t<F == Format::BF16, __nv_bfloat16, std::conditional_t<F == Format::F16, __half, float>>;

constexpr int warp_rows = 16;

template <class Element>
struct Tile {
    /// The elements in 16 bytes. Each row is padded by as many, which spreads eight rows over all the banks.
    static constexpr int chunk = 16 / sizeof(Element);

    Element* data;
    int columns;

    [[nodiscard]] __device__ Element* at(int row, int column) const { return data + row * (columns + chunk) + column; }
    [[nodiscard]] __device__ Tile from(int row, int column = 0) const { return {at(row, column), columns}; }

    /// The whole block starts to copy `rows` rows from this place of a matrix. What lies beyond the matrix becomes
    /// zero. Eight lanes take 128 bytes of a row, which the tile's rows are a multiple of.
    __device__ __forceinline__ void fetch(int rows, const Matrix& source, Index top, Index left = 0) const {
        constexpr int lanes_per_row = 8;
        const auto* elements = reinterpret_cast<const Element*>(source.values.data);
        const auto rows_there = static_cast<int>(least<Index>(source.rows - top, rows));
        const int row_step = threads() / lanes_per_row;
        for (int band = 0; band < columns; band += lanes_per_row * chunk) {
            const int column = band + thread() % lanes_per_row * chunk;
            const int end = left + column < source.columns ? rows_there : 0;
            int row = thread() / lanes_per_row;
            Index offset = (top + row) * source.stride + left + column;
#pragma unroll 1
            for (; row < rows; row += row_step, offset += row_step * source.stride) {
                copy_async(at(row, column), elements + (row < end ? offset : 0), row < end);
            }
        }
    }
};

/// Calls `work(i, stage)` for each i below `count`, while `fetch(i + 1, other stage)` copies the next tiles. Copies
/// that were started before have arrived by the first call. Afterwards the shared memory is free.
template <class Fetch, class Work>
__device__ __forceinline__ void double_buffered(int count, Fetch fetch, Work work) {
    fetch(0, 0);
    for (int i = 0; i < count; ++i) {
        wait_for_copies();
        __syncthreads(); // Every thread's copies have arrived, and none still reads the other stage.
        if (i + 1 < count) {
            fetch(i + 1, (i + 1) % 2);
        }
        work(i, i % 2);
    }
    __syncthreads();
}

/// A warp's 16 rows of fp32 results, in the registers where mma leaves them. Each lane has two rows, 8 apart, and two
/// neighbouring columns of every 8. The four lanes of a quad share their rows.
template <int Columns>
struct Fragments {
    float at[Columns / 8][4] = {};

    __device__ static int row(int which) { return lane() / 4 + 8 * which; }
    __device__ static int column(int tile, int i) { return 8 * tile + lane() % 4 * 2 + i % 2; }

    /// Calls `body(tile, i, which)` for each at[tile][i], where `which` says which of the lane's two rows it is in.
    template <class Body>
    __device__ __forceinline__ static void for_each(Body body) {
        unrolled<Columns / 8>([&](int tile) { unrolled<4>([&](int i) { body(tile, i, i / 2); }); });
    }
};

/// The warp's operand a of mma, for the 32 bytes of each row that start at this column.
template <class Element>
__device__ __forceinline__ void load_rows(std::uint32_t (&to)[4], const Tile<Element>& a, int column) {
    load_matrices(to, a.at(lane() % 16, column + lane() / 16 * Tile<Element>::chunk));
}

/// a b^T, for 16 rows of `a`, N of `b`, and at least the first `depth` columns of both. fp32 has no tensor cores, so it
/// fills the same registers with plain sums.
template <Format F, int N>
__device__ __forceinline__ Fragments<N> times_transposed(const Tile<ElementOf<F>>& a, const Tile<ElementOf<F>>& b,
                                                         int depth) {
    constexpr int chunk = Tile<ElementOf<F>>::chunk;
    Fragments<N> c;
    if constexpr (F == Format::F32) {
        for (int k = 0; k < depth; k += chunk) {
            c.for_each([&](int tile, int i, int which) {
                const float4 x = *reinterpret_cast<const float4*>(a.at(c.row(which), k));
                const float4 y = *reinterpret_cast<const float4*>(b.at(c.column(tile, i), k));
                c.at[tile][i] = fmaf(x.w, y.w, fmaf(x.z, y.z, fmaf(x.y, y.y, fmaf(x.x, y.x, c.at[tile][i]))));
            });
        }
    } else {
        for (int k = 0; k < depth; k += 2 * chunk) {
            std::uint32_t left[4];
            load_rows(left, a, k);
            unrolled<N / 16>([&](int pair) {
                std::uint32_t right[4];
                load_matrices(right, b.at(16 * pair + lane() / 16 * 8 + lane() % 8, k + lane() / 8 % 2 * chunk));
                mma<ElementOf<F>>(c.at[2 * pair], left, right[0], right[1]);
                mma<ElementOf<F>>(c.at[2 * pair + 1], left, right[2], right[3]);
            });
        }
    }
    return c;
}

/// Two numbers in 16 bits each, the first in the low half.
template <Format F>
__device__ __forceinline__ std::uint32_t packed(float low, float high) {
    if constexpr (F == Format::BF16) {
        const __nv_bfloat162_raw pair = __floats2bfloat162_rn(low, high);
        return pair.x | std::uint32_t{pair.y} << 16U;
    } else {
        const __half2_raw pair = __floats2half2_rn(low, high);
        return pair.x | std::uint32_t{pair.y} << 16U;
    }
}

// add_product(c, a, b) is c += a b, for N rows of `b`. The results of one product are the operand of the next, and
// never leave their registers.

template <Format F, int Columns, int N>
    requires(size_of(F) == 2)
__device__ __forceinline__ void add_product(Fragments<Columns>& c, const Fragments<N>& a, const Tile<ElementOf<F>>& b) {
    unrolled<N / 16>([&](int k) {
        std::uint32_t left[4];
        unrolled<4>(
            [&](int i) { left[i] = packed<F>(a.at[2 * k + i / 2][i % 2 * 2], a.at[2 * k + i / 2][i % 2 * 2 + 1]); });
        unrolled<Columns / 16>([&](int pair) {
            std::uint32_t right[4];
            load_matrices_transposed(right, b.at(16 * k + lane() % 16, 16 * pair + lane() / 16 * 8));
            mma<ElementOf<F>>(c.at[2 * pair], left, right[0], right[1]);
            mma<ElementOf<F>>(c.at[2 * pair + 1], left, right[2], right[3]);
        });
    });
}

/// In tf32, mma wants columns q and q + 4 of `a` from lane q of a quad, which has 2q and 2q + 1. A sum can take its
/// terms in any order, so the rows of `b` are read to match.
template <Format F, int Columns, int N>
    requires(F == Format::TF32)
__device__ __forceinline__ void add_product(Fragments<Columns>& c, const Fragments<N>& a, const Tile<float>& b) {
    unrolled<N / 8>([&](int k) {
        std::uint32_t left[4];
        unrolled<4>([&](int i) { left[i] = __float_as_uint(to_tf32(a.at[k][i % 2 * 2 + i / 2])); });
        unrolled<Columns / 8>([&](int tile) {
            const auto right = [&](int i) { return __float_as_uint(*b.at(a.column(k, i), 8 * tile + lane() / 4)); };
            mma<float>(c.at[tile], left, right(0), right(1));
        });
    });
}

template <Format F, int Columns, int N>
    requires(F == Format::F32)
__device__ __forceinline__ void add_product(Fragments<Columns>& c, const Fragments<N>& a, const Tile<float>& b) {
    unrolled<N>([&](int k) {
        const int owner = lane() / 4 * 4 + k % 8 / 2;
        const float upper = __shfl_sync(whole_warp, a.at[k / 8][k % 2], owner);
        const float lower = __shfl_sync(whole_warp, a.at[k / 8][k % 2 + 2], owner);
        unrolled<Columns / 8>([&](int tile) {
            const float2 right = *reinterpret_cast<const float2*>(b.at(k, c.column(tile, 0)));
            unrolled<4>([&](int i) { c.at[tile][i] += (i < 2 ? upper : lower) * (i % 2 == 0 ? right.x : right.y); });
        });
    });
}

/// Stores rows of fp32 results from shared memory to the start of a matrix, shared among `workers` threads.
__device__ inline void store_tile(const Matrix& to, const Tile<float>& results, int rows, int worker, int workers) {
    const int per_row = results.columns / per_vector;
    for (int i = worker; i < rows * per_row && i / per_row < to.rows; i += workers) {
        const int column = i % per_row * per_vector;
        const Vector v = load({reinterpret_cast<std::byte*>(results.at(i / per_row, column))}, per_vector);
        store(to.at(i / per_row, column), v, to.columns - column);
    }
}

} // namespace vernier::kernels::cuda
