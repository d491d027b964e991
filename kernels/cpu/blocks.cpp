// Weights in block formats, as floats: stored, or multiplied by one row as they are read.

#include "kernels/common/blocks.h"

#include "kernels/cpu/formats.h"
#include "kernels/cpu/isa_kernels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

struct VectorLanes {
    template <class Byte>
    static Integers widened(const std::uint8_t* from) {
#if defined(__AVX512F__)
        const __m128i all = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
        return __builtin_bit_cast(Integers, std::is_signed_v<Byte> ? _mm512_maskz_cvtepi8_epi32(0xFFFF, all)
                                                                   : _mm512_maskz_cvtepu8_epi32(0xFFFF, all));
#elif defined(__AVX2__)
        const __m128i all = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from));
        return __builtin_bit_cast(Integers,
                                  std::is_signed_v<Byte> ? _mm256_cvtepi8_epi32(all) : _mm256_cvtepu8_epi32(all));
#else
        const auto* each = reinterpret_cast<const Byte*>(from);
        return Integers{each[0], each[1], each[2], each[3]};
#endif
    }

    static Integers bytes(const std::uint8_t* from) { return widened<std::uint8_t>(from); }
    static Integers signed_bytes(const std::uint8_t* from) { return widened<std::int8_t>(from); }
    static Floats real(Integers levels) { return __builtin_convertvector(levels, Floats); }

    static Integers fifth_bits(const std::uint8_t* from, Index first) {
        std::uint32_t word = 0;
        std::memcpy(&word, from, sizeof word);
        return __builtin_bit_cast(Integers, word >> (lane_numbers() + static_cast<std::uint32_t>(first)) & 1U) << 4;
    }

    static Floats half(const std::uint8_t* from) {
        std::uint16_t pattern = 0;
        std::memcpy(&pattern, from, sizeof pattern);
        return from_fp16(pattern + Halves{});
    }

    template <class Offset>
    static Floats on_grid(Integers levels, int centre, Floats scale, Offset offset, [[maybe_unused]] bool few) {
#if defined(__AVX512F__)
        if (few) { // The whole grid fits in a register.
            const Floats grid = scale * real(__builtin_bit_cast(Integers, lane_numbers()) - centre) + offset;
            return _mm512_maskz_permutexvar_ps(0xFFFF, __builtin_bit_cast(__m512i, levels), grid);
        }
#endif
        return scale * real(levels - centre) + offset;
    }
};

template <Format Kind>
const std::uint8_t* block_at(Input blocks, Index element) {
    return reinterpret_cast<const std::uint8_t*>(blocks.data) + element / block_length<Kind> * block_bytes<Kind>;
}

/// Calls `body(i, weights)` for each vector of `n` weights.
template <Format Kind, class Body>
[[gnu::flatten]] void for_each_weight(Input blocks, Index first, Index n, Body body) {
    constexpr Index stretch = 32; // Its vectors mostly share their bytes and their scale.
    const bool is_aligned = first % stretch == 0;
    Index i = 0;
    for (; is_aligned && i + stretch <= n; i += stretch) {
        const std::uint8_t* block = block_at<Kind>(blocks, first + i);
        const Index start = static_cast<Index>(static_cast<std::size_t>(first + i) % block_length<Kind>) & -stretch;
        Floats weights[stretch / lanes];
#pragma GCC unroll 8
        for (Index v = 0; v < stretch / lanes; ++v) {
            weights[v] = weights_at<Kind, VectorLanes>(block, start + v * lanes);
        }
#pragma GCC unroll 8
        for (Index v = 0; v < stretch / lanes; ++v) {
            body(i + v * lanes, weights[v]);
        }
    }
    for (; i < n; i += lanes) {
        body(i, weights_at<Kind, VectorLanes>(block_at<Kind>(blocks, first + i), (first + i) % block_length<Kind>));
    }
}

/// The products of x with two stored rows, which give four sums that do not wait for each other.
template <Format Kind>
[[gnu::flatten]] void dot_rows(const float* x, const std::uint8_t* const (&rows)[2], Index k, float (&sums)[2]) {
    constexpr Index bytes_ahead = 4096;
    Floats partial[2][2] = {};
    for (Index at = 0; k > 0; k -= block_length<Kind>, x += block_length<Kind>, at += block_bytes<Kind>) {
        // Two rows are consecutive, so this keeps ahead of both.
        for (Index line = 0; line < 2 * block_bytes<Kind>; line += 64) {
            __builtin_prefetch(rows[0] + 2 * at + line + bytes_ahead);
        }
#pragma GCC unroll 32
        for (Index i = 0; i < block_length<Kind>; i += lanes) {
            const Floats factor = load(x + i);
            partial[0][i / lanes % 2] += factor * weights_at<Kind, VectorLanes>(rows[0] + at, i);
            partial[1][i / lanes % 2] += factor * weights_at<Kind, VectorLanes>(rows[1] + at, i);
        }
    }
    sums[0] = sum_of_lanes(partial[0][0] + partial[0][1]);
    sums[1] = sum_of_lanes(partial[1][0] + partial[1][1]);
}

} // namespace

void dequantize_lines(const Operand& blocks, Index lines, Index length, float* to, Index stride) {
    constexpr Index lines_ahead = 16; // The lines are far apart, which the hardware does not prefetch.
    const Index apart = blocks.row_stride * blocks.column_stride;
    with_block_format(blocks.values.format, [&]<Format Kind>() {
        for (Index line = 0; line < lines; ++line) {
            const std::uint8_t* later = block_at<Kind>(blocks.values, blocks.first + (line + lines_ahead) * apart);
            for (Index at = 0; at < ceil_div(length, block_length<Kind>) * block_bytes<Kind> + 63; at += 64) {
                __builtin_prefetch(later + at, 0, 2);
            }
            for_each_weight<Kind>(blocks.values, blocks.first + line * apart, length,
                                  [row = to + line * stride](Index i, Floats v) { store(row + i, v); });
        }
    });
}

void dequantize(Input blocks, Index first, Output y, Index n) {
    constexpr Index most = 256;
    float piece[most];
    for (Index i = 0; i < n; i += most) {
        dequantize_lines({.values = blocks, .first = first + i}, 1, min(most, n - i), piece, 0);
        copy(piece, y + i, min(most, n - i));
    }
}

void times_blocks(const float* x, const Operand& b, Index n, Index k, float* sums) {
    with_block_format(b.values.format, [&]<Format Kind>() {
        if (b.column_stride == 1) {
            std::memset(sums, 0, n * sizeof(float));
            for (Index row = 0; row < k; ++row) {
                for_each_weight<Kind>(b.values, b.from(row, 0).first, n, [=, factor = x[row]](Index i, Floats v) {
                    store(sums + i, load(sums + i) + factor * v);
                });
            }
            return;
        }
        for (Index column = 0; column < n; column += 2) {
            const Index other = min(column + 1, n - 1);
            float both[2];
            dot_rows<Kind>(
                x,
                {block_at<Kind>(b.values, b.from(0, column).first), block_at<Kind>(b.values, b.from(0, other).first)},
                k, both);
            sums[column] = both[0];
            sums[other] = both[1];
        }
    });
}

} // namespace vernier::kernels::VERNIER_ISA
