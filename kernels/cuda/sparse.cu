// 2:4 sparsity. A word of metadata describes 32 weights of a row, in groups of four.

#include "kernels/cuda/tiles.h"

namespace vernier::kernels::cuda {
namespace {

constexpr int word_columns = sparse_word_columns;
constexpr std::uint32_t first_two = 0x44444444U; ///< The metadata of groups that do not exist.

/// NaN is the largest of all.
__device__ std::uint32_t magnitude(float x) {
    return is_nan(x) ? 0x7FFFFFFFU : __float_as_uint(fabsf(x));
}

/// Keeps the two largest of the four weights from `first` on, and the earlier of equal ones. Returns their nibble.
__device__ __forceinline__ std::uint32_t choose_two(const Vector& weights, int first, float& low, float& high) {
    std::uint32_t nibble = 0;
    bool has_low = false;
    unrolled<4>([&](int i) {
        int ahead = 0;
        unrolled<4>([&](int other) {
            const std::uint32_t theirs = magnitude(weights[first + other]);
            const std::uint32_t mine = magnitude(weights[first + i]);
            ahead += theirs > mine || (theirs == mine && other < i) ? 1 : 0;
        });
        if (ahead < 2) {
            low = has_low ? low : weights[first + i];
            high = weights[first + i];
            nibble |= i << (has_low ? 2 : 0);
            has_low = true;
        }
    });
    return nibble;
}

/// A thread makes a word. The zeros past the end of a row give the nibble that such groups should have.
__global__ void pack(SparsePack p) {
    const Index words = ceil_div(p.weight.columns, word_columns);
    const Index row = grid_thread() / words;
    const Index first = grid_thread() % words * word_columns;
    if (row >= p.weight.rows) {
        return;
    }
    std::uint32_t word = 0;
    for (int column = 0; column < word_columns; column += 2 * per_vector) {
        Vector kept{};
        unrolled<2>([&](int part) {
            const Vector weights = load_padded(p.weight, row, first + column + Index{part} * per_vector);
            unrolled<2>([&](int group) {
                const int at = 4 * part + 2 * group;
                word |= choose_two(weights, 4 * group, kept.at[at], kept.at[at + 1]) << (column + 2 * at);
            });
        });
        store(p.values + (row * p.weight.columns + first + column) / 2, kept, (p.weight.columns - first - column) / 2);
    }
    p.metadata[grid_thread()] = word;
}

/// Which of its group's two values a weight is, or -1 if it is dropped.
__device__ int slot_of(const std::uint32_t* metadata, Index in, Index row, Index column) {
    const std::uint32_t word = metadata[row * ceil_div(in, word_columns) + column / word_columns];
    const std::uint32_t nibble = word >> (column % word_columns / 4 * 4);
    return (nibble & 3U) == column % 4 ? 0 : ((nibble >> 2U & 3U) == column % 4 ? 1 : -1);
}

__global__ void unpack(SparseUnpack p) {
    if (const Place here(p.weight.rows, p.weight.columns); here.exists) {
        const Vector kept =
            load(p.values + (here.row * p.weight.columns + here.column) / 2, least<Index>(here.count, per_vector) / 2);
        const auto weight = [&](int i) {
            const int slot = slot_of(p.metadata, p.weight.columns, here.row, here.column + i);
            return slot == 0 ? kept[i / 4 * 2] : (slot == 1 ? kept[i / 4 * 2 + 1] : 0);
        };
        store_any(p.weight.at(here.row, here.column), vector_of(weight), here.count);
    }
}

__global__ void mask(SparseMask p) {
    if (const Place here(p.x.rows, p.x.columns); here.exists) {
        const Index at = here.row * p.x.stride + here.column;
        const Vector x = load(p.x.values + at, here.count);
        const auto is_kept = [&](Index column) {
            return (p.transposed ? slot_of(p.metadata, p.x.rows, column, here.row)
                                 : slot_of(p.metadata, p.x.columns, here.row, column)) >= 0;
        };
        store(p.y + at, vector_of([&](int i) { return i < here.count && is_kept(here.column + i) ? x[i] : 0; }),
              here.count);
    }
}

constexpr int gemm_threads = 4 * warp_size;
constexpr int edge = 64;   ///< A block computes this many outputs of as many tokens.
constexpr int depth = 128; ///< Of a tile of x.
constexpr Index gemm_shared_bytes = Index{2} * edge * (depth + 8 + depth / 2 + 8) * 2;

/// What mma.sp wants from this lane for the warp's rows from `top` on: four groups of its upper row, then the same four
/// of its lower.
__device__ std::uint32_t lane_metadata(const SparseGemm& p, Index top, Index word) {
    const Index words = p.x.columns / word_columns;
    const auto four_groups = [&](int which) {
        const Index row = top + Fragments<8>::row(which);
        return (row < p.values.rows && word < words ? p.metadata[row * words + word] : first_two) >> (lane() % 2 * 16) &
               0xFFFFU;
    };
    return four_groups(0) | four_groups(1) << 16U;
}

/// Only the left operand of mma.sp can be sparse, so this computes the result's transpose: the weight times x^T.
template <class Element>
__global__ void __launch_bounds__(gemm_threads) sparse_gemm(SparseGemm p) {
    const Index blocks_across = ceil_div(p.y.columns, edge);
    const Index first_token = block() / blocks_across * edge;
    const Index first_out = block() % blocks_across * edge;
    const Tile<Element> tokens{shared_memory<Element>(), depth};
    const Tile<Element> values{tokens.at(2 * edge, 0), depth / 2};

    Fragments<edge> sums;
    double_buffered(
        static_cast<int>(ceil_div(p.x.columns, depth)),
        [&](int i, int stage) {
            tokens.from(stage * edge).fetch(edge, p.x, first_token, Index{i} * depth);
            values.from(stage * edge).fetch(edge, p.values, first_out, Index{i} * depth / 2);
        },
        [&](int i, int stage) {
            unrolled<depth / word_columns>([&](int k) {
                const std::uint32_t metadata =
                    lane_metadata(p, first_out + Index{warp()} * warp_rows, i * (depth / word_columns) + k);
                std::uint32_t left[4];
                load_rows(left, values.from(stage * edge + warp() * warp_rows), k * word_columns / 2);
                unrolled<edge / 8>([&](int tile) {
                    std::uint32_t right[4];
                    load_matrices(right,
                                  tokens.at(stage * edge + 8 * tile + lane() % 8, k * word_columns + lane() / 8 * 8));
                    mma_sparse<Element>(sums.at[tile], left, right, metadata);
                });
            });
        });

    const Tile<float> results{shared_memory<float>(), edge};
    sums.for_each([&](int tile, int i, int which) {
        *results.at(sums.column(tile, i), warp() * warp_rows + sums.row(which)) = sums.at[tile][i];
    });
    __syncthreads();
    store_tile(p.y.part(first_token, first_out, p.y.rows - first_token, p.y.columns - first_out), results, edge,
               thread(), gemm_threads);
}

} // namespace

template <>
void enqueue(const SparsePack& arguments, cudaStream_t stream) {
    const Index words = arguments.weight.rows * ceil_div(arguments.weight.columns, word_columns);
    launch(pack, {ceil_div(words, block_threads)}, stream, arguments);
}

template <>
void enqueue(const SparseUnpack& arguments, cudaStream_t stream) {
    launch(unpack, vector_grid(arguments.weight.rows, arguments.weight.columns), stream, arguments);
}

template <>
void enqueue(const SparseMask& arguments, cudaStream_t stream) {
    launch(mask, vector_grid(arguments.x.rows, arguments.x.columns), stream, arguments);
}

template <>
void enqueue(const SparseGemm& arguments, cudaStream_t stream) {
    const Index blocks = ceil_div(arguments.y.rows, edge) * ceil_div(arguments.y.columns, edge);
    launch(arguments.x.values.format == Format::BF16 ? sparse_gemm<__nv_bfloat16> : sparse_gemm<__half>,
           {blocks, gemm_threads, gemm_shared_bytes}, stream, arguments);
}

} // namespace vernier::kernels::cuda
