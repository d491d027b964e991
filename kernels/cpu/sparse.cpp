// 2:4 sparse weights: packing, masking and the product.
//
// Each row of a weight keeps different columns, so the product's vectors run along the tokens. A block of A is
// transposed to sit in L1, and each kept value multiplies the one row of it that the metadata names. That is half the
// multiplications of a dense product, but each needs a load of its own, so the loads set the pace.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

constexpr Index word_columns = sparse_word_columns;
constexpr Index word_values = word_columns / 2;
static_assert(word_values == accumulation_run);

constexpr Index strip_vectors = sparse_tile_rows / lanes;
/// With AVX-512, the transposed block of A then takes 32 KiB, the smallest L1 that comes with it.
constexpr Index block_depth = 64;
constexpr Index block_floats = block_depth * sparse_tile_rows;

/// Stores `rows` x `columns` values from their transpose, which is padded to whole vectors along `rows`.
void store_transposed(const float* from, Index from_stride, Index rows, Index columns, Output to, Index to_stride) {
    for (Index row = 0; row < rows; row += lanes) {
        for_each_vector(columns, [&](Index column, Index count) {
            Floats block[lanes];
#pragma GCC unroll 16
            for (Index i = 0; i < lanes; ++i) {
                block[i] = i < count ? load(from + (column + i) * from_stride + row) : Floats{};
            }
            transpose(block);
            for (Index i = 0; i < min(lanes, rows - row); ++i) {
                store(to + ((row + i) * to_stride + column), block[i], count);
            }
        });
    }
}

/// Orders magnitudes, subnormal ones too, with every NaN equal and above infinity.
Integers rank_of(Floats v) {
    constexpr std::int32_t nan = 0x7F800001;
    const auto bits = __builtin_bit_cast(Integers, abs(v));
    return bits < nan ? bits : nan + Integers{};
}

/// Chooses from one group in each lane. The rows of `group` and of `kept` are those of a panel. Returns the nibbles.
Words keep_two(const float* group, float* kept) {
    Floats values[4];
    Integers lost[4] = {}; // Minus the number of others that each gives way to.
    for (Index i = 0; i < 4; ++i) {
        values[i] = load(group + i * tile_columns);
        for (Index earlier = 0; earlier < i; ++earlier) {
            const Integers wins = rank_of(values[i]) > rank_of(values[earlier]);
            lost[earlier] += wins;
            lost[i] += ~wins;
        }
    }
    const auto stays = [&](Index i) { return lost[i] > -2; };
    store(kept, stays(0) ? values[0] : (stays(1) ? values[1] : values[2]));
    store(kept + tile_columns, stays(3) ? values[3] : (stays(2) ? values[2] : values[1]));
    const Words zero{};
    return (stays(0) ? zero : (stays(1) ? zero + 1 : zero + 2)) +
           4 * (stays(3) ? zero + 3 : (stays(2) ? zero + 2 : zero + 1));
}

/// Packs the columns of one word for at most a panel's width of outputs. `stride` is that of the metadata.
void pack_word(const float* panel, Index columns, Index outputs, float* kept, std::int32_t* metadata, Index stride) {
    for_each_vector(outputs, [&](Index first, Index count) {
        Words words{};
        for (Index column = 0; column < word_columns; column += 4) {
            const Index at = column * tile_columns;
            words |= (column < columns ? keep_two(panel + at + first, kept + at / 2 + first) : Words{} + 4) << column;
        }
        for (Index i = 0; i < count; ++i) {
            metadata[(first + i) * stride] = static_cast<std::int32_t>(words[i]);
        }
    });
}

/// `columns` count from the start of each lane's word.
Floats masked(Floats v, Words words, Words columns) {
    const Words nibbles = words >> (columns & ~3U);
    const Words places = columns & 3U;
    return (nibbles & 3U) == places || (nibbles >> 2U & 3U) == places ? v : Floats{};
}

void mask_row(const std::int32_t* words, Input x, Output y, Index n) {
    for_each_vector(n, [&](Index i, Index count) {
        const Words word = Words{} + static_cast<std::uint32_t>(words[i / word_columns]);
        const Words columns = lane_numbers() + static_cast<std::uint32_t>(i % word_columns);
        store(y + i, masked(load(x + i, count), word, columns), count);
    });
}

/// Masks the rows of a transposed weight that one word of each output describes.
void mask_band(const std::int32_t* metadata, Index stride, Input x, Output y, Index rows, Index out) {
    constexpr Index run = 1024; // Outputs whose words are gathered together, so that rows are read in long runs.
    std::uint32_t gathered[run] = {};
    for (Index first = 0; first < out; first += run) {
        const Index outputs = min(run, out - first);
        for (Index i = 0; i < outputs; ++i) {
            gathered[i] = static_cast<std::uint32_t>(metadata[(first + i) * stride]);
        }
        for (Index row = 0; row < rows; ++row) {
            for_each_vector(outputs, [&](Index i, Index count) {
                const Index at = row * out + first + i;
                Words words;
                std::memcpy(&words, gathered + i, sizeof words);
                store(y + at, masked(load(x + at, count), words, Words{} + static_cast<std::uint32_t>(row)), count);
            });
        }
    }
}

/// Where vector `v` of the tokens starts, in a block of A that is a row of panels.
constexpr Index vector_offset(Index v) {
    return v / tile_vectors * block_depth * tile_columns + v % tile_vectors * lanes;
}

/// Adds the products of one word's first `count` values to one output's sums.
template <Index Vectors>
[[gnu::always_inline]] inline void add_word(Floats (&sums)[Vectors], const float* rows, const float* values,
                                            std::uint32_t word, Index count) {
#pragma GCC unroll 16
    for (Index i = 0; i < count; ++i) {
        const float* row = rows + (i / 2 * 4 + (word >> (2 * i) & 3U)) * tile_columns;
#pragma GCC unroll 8
        for (Index v = 0; v < Vectors; ++v) {
            sums[v] += values[i] * load(row + vector_offset(v));
        }
    }
}

/// The operands of one block of depth, in fp32.
struct Block {
    const float* a; ///< Transposed.
    Matrix values;
    const std::int32_t* metadata;
    Index kept; ///< The values of each output.
    bool is_first;
};

/// Adds a block to the transposed sums of every output.
template <Index Vectors>
void add_block(const SparseGemm& problem, Block block, float* all_sums) {
    constexpr Index rows_ahead = 6; // The rows of a weight are far apart, which the hardware does not prefetch.
    const Index stride = ceil_div(problem.k, word_columns);
    for (Index output = 0; output < problem.n; ++output, all_sums += sparse_tile_rows) {
        const float* values = block.values.from(output, 0).data;
        const std::int32_t* word = block.metadata + output * stride;
        __builtin_prefetch(word + rows_ahead * stride);
        Floats sums[Vectors];
#pragma GCC unroll 8
        for (Index v = 0; v < Vectors; ++v) {
            sums[v] = block.is_first ? Floats{} : load(all_sums + v * lanes);
        }
        for (Index i = 0; i < block.kept; i += word_values, ++word) {
            __builtin_prefetch(values + rows_ahead * block.values.row_stride + i);
            add_word(sums, block.a + 2 * i * tile_columns, values + i, static_cast<std::uint32_t>(*word),
                     min(word_values, block.kept - i));
            if (problem.accumulation != Format::F32) {
#pragma GCC unroll 8
                for (Floats& sum : sums) {
                    sum = rounded(problem.accumulation, sum);
                }
            }
        }
#pragma GCC unroll 8
        for (Index v = 0; v < Vectors; ++v) {
            store(all_sums + v * lanes, sums[v]);
        }
    }
}

using BlockFunction = void (*)(const SparseGemm&, Block, float*);

template <std::size_t... Less>
BlockFunction block_function(Index vectors, std::index_sequence<Less...> /*sizes*/) {
    static constexpr BlockFunction table[] = {add_block<Less + 1>...};
    return table[vectors - 1];
}

} // namespace

void sparse_pack(const Operand& weight, Index in, Index out, Output values, std::int32_t* metadata) {
    const Index stride = ceil_div(in, word_columns);
    alignas(64) float panel[word_columns * tile_columns];
    alignas(64) float kept[word_values * tile_columns];
    for (Index first = 0; first < out; first += tile_columns) {
        const Index outputs = min(tile_columns, out - first);
        for (Index column = 0; column < in; column += word_columns) {
            const Index columns = min(word_columns, in - column);
            pack_panels(weight.from(column, first), columns, outputs, panel);
            pack_word(panel, columns, outputs, kept, metadata + first * stride + column / word_columns, stride);
            store_transposed(kept, tile_columns, outputs, columns / 2, values + (first * in + column) / 2, in / 2);
        }
    }
}

void sparse_mask(const SparseMask& mask, Input x, Output y, Index first, Index rows) {
    const Index stride = ceil_div(mask.in, word_columns);
    const Index end = first + rows;
    for (Index row = first; !mask.transposed && row < end; ++row) {
        mask_row(mask.metadata + row * stride, x + row * mask.in, y + row * mask.in, mask.in);
    }
    for (Index row = first; mask.transposed && row < end; row += word_columns) {
        mask_band(mask.metadata + row / word_columns, stride, x + row * mask.out, y + row * mask.out,
                  min(word_columns, end - row), mask.out);
    }
}

Index sparse_gemm_scratch_floats(Index n) {
    return block_floats + n * (sparse_tile_rows + block_depth / 2);
}

void sparse_gemm(const SparseGemm& problem, float* scratch) {
    float* sums = scratch + block_floats;
    float* wide_values = sums + problem.n * sparse_tile_rows;
    const BlockFunction add = block_function(ceil_div(problem.m, lanes), std::make_index_sequence<strip_vectors>{});
    const Operand by_columns = transposed(problem.a);
    for (Index first = 0; first < problem.k; first += block_depth) {
        const Index depth = min(block_depth, problem.k - first);
        const Matrix values =
            in_cells(problem.values.from(0, first / 2), problem.n, depth / 2, wide_values, block_depth / 2);
        // A panel at a time, so that they lie as far apart in the last block as in the others.
        for (Index token = 0; token < problem.m; token += tile_columns) {
            pack_panels(by_columns.from(first, token), depth, min(tile_columns, problem.m - token),
                        scratch + token * block_depth);
        }
        add(problem, {scratch, values, problem.metadata + first / word_columns, depth / 2, first == 0}, sums);
    }
    store_transposed(sums, sparse_tile_rows, problem.m, problem.n, problem.c, problem.c_stride);
}

} // namespace vernier::kernels::VERNIER_ISA
