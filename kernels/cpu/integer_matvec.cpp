// One row times weights in blocks that lie along the summed axis. Their levels are multiplied as they are, by the row
// in 16-bit integers, and each block's sum is scaled once: dequantising would take longer than memory does.

#include "kernels/common/blocks.h"
#include "kernels/cpu/formats.h"
#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

// Of 256 bits under AVX-512 too, since a block has only so many levels side by side.
using Shorts = std::int16_t __attribute__((vector_size(32)));
using Sums = std::int32_t __attribute__((vector_size(32)));
using Eight = float __attribute__((vector_size(32)));

constexpr Index group = 32;
constexpr Index groups_in_run = integer_run / group;

Sums paired_products(Shorts a, Shorts b) {
    return __builtin_bit_cast(Sums, _mm256_madd_epi16(__builtin_bit_cast(__m256i, a), __builtin_bit_cast(__m256i, b)));
}

Eight real(Sums sums) {
    return __builtin_convertvector(sums, Eight);
}

float total(Eight v) {
    return ((v[0] + v[4]) + (v[1] + v[5])) + ((v[2] + v[6]) + (v[3] + v[7]));
}

__m128i sixteen_bytes(const std::uint8_t* from) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
}

template <class T>
T stored_at(const std::uint8_t* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

Eight half(const std::uint8_t* from) {
    return _mm256_cvtph_ps(_mm_set1_epi16(stored_at<std::int16_t>(from)));
}

struct ShortLanes {
    static Shorts bytes(const std::uint8_t* from) {
        return __builtin_bit_cast(Shorts, _mm256_cvtepu8_epi16(sixteen_bytes(from)));
    }
    static Shorts signed_bytes(const std::uint8_t* from) {
        return __builtin_bit_cast(Shorts, _mm256_cvtepi8_epi16(sixteen_bytes(from)));
    }
    static Shorts fifth_bits(const std::uint8_t* from, Index first) {
        constexpr Shorts own{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, -32768};
        return ((stored_at<std::int16_t>(from + first / 8) & own) == own) & 16;
    }
};

/// 256 values of the row, as integers with one scale.
struct Run {
    Shorts values[2 * groups_in_run];
    Sums centred[groups_in_run]; ///< What a group's sums gain by its levels being stored above their centre.
    Eight totals;                ///< Of each group.
    float scale;

    void set(const float* x, Index count, int centre) {
        Floats largest = splat(1e-30F);
        Floats unfit{}; // NaN, if any value is not finite.
        for (Index i = 0; i < count; i += lanes) {
            largest = max(largest, abs(load(x + i)));
            unfit += load(x + i) * 0;
        }
        const float factor = 32767 / max_of_lanes(largest);
        scale = 1 / factor + sum_of_lanes(unfit);
        totals = Eight{};
        for (Index g = 0; g < count / group; ++g) {
            for (Index i = 2 * g; i < 2 * g + 2; ++i) {
                const auto rounded = [&](Index at) {
                    return _mm256_cvtps_epi32(_mm256_loadu_ps(x + 16 * i + at) * factor);
                };
                values[i] = __builtin_bit_cast(
                    Shorts, _mm256_permute4x64_epi64(_mm256_packs_epi32(rounded(0), rounded(8)), 0xD8));
            }
            const Sums sums =
                paired_products(values[2 * g], Shorts{} + 1) + paired_products(values[2 * g + 1], Shorts{} + 1);
            centred[g] = centre * sums;
            totals[g] = total(real(sums));
        }
    }
};

/// The multiples of a K block's scale (`kind` 0) or offset (1), for all of its groups at once.
Eight multiples(const std::uint8_t* block, int kind) {
    const auto shared = stored_at<std::uint32_t>(block + 4 + Index{4} * kind);
    const std::uint64_t later =
        (stored_at<std::uint32_t>(block + 12) >> (4 * kind) & 0x0F0F0F0FU) | (shared >> 2U & 0x30303030U);
    return _mm256_cvtepi32_ps(
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(static_cast<long long>((shared & 0x3F3F3F3FU) | later << 32U))));
}

/// Stored rows that are read side by side, and share each load of the integers.
constexpr Index together = 2;
using Rows = const std::uint8_t* [together];

/// Of a K block's groups.
template <Format Kind>
void read_scales(const std::uint8_t* block, float (&scales)[16]) {
    if constexpr (Kind == Format::Q6_K) {
        for (const Index i : {0, 8}) {
            const __m128i bytes = _mm_cvtsi64_si128(stored_at<long long>(block + 192 + i));
            _mm256_storeu_ps(scales + i, half(block + 208) * _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(bytes)));
        }
    } else {
        _mm256_storeu_ps(scales, half(block) * multiples(block, 0));
    }
    asm("" : "+m"(scales)); // Broadcasts from memory leave the shuffle units free.
}

/// Adds the products of a run's group `g` with a row. `block` is the one that holds the group.
template <Format Kind>
[[gnu::always_inline]] inline void add_group(const Run& x, Index g, const std::uint8_t* block, const float* scales,
                                             Eight& sum) {
    constexpr bool is_k = block_length<Kind> == integer_run;
    const auto products = [&](Index i, std::int16_t centre) __attribute__((always_inline)) {
        return paired_products(levels_at<Kind, ShortLanes>(block, (is_k ? g * group : 0) + 16 * i) - centre,
                               x.values[2 * g + i]);
    };
    if constexpr (Kind == Format::Q6_K) {
        sum += scales[2 * g] * real(products(0, block_centre<Kind>)) +
               scales[2 * g + 1] * real(products(1, block_centre<Kind>));
    } else if constexpr (is_k) {
        sum += scales[g] * real(products(0, 0) + products(1, 0));
    } else {
        sum += half(block) * real(products(0, 0) + products(1, 0) - (block_centre<Kind> != 0 ? x.centred[g] : Sums{}));
    }
    if constexpr (Kind == Format::Q5_1 || Kind == Format::Q4_1) {
        sum += half(block + 2) * (x.totals[g] / 8);
    }
}

/// Adds the products of a run of so many groups with the blocks that start here.
template <Format Kind>
[[gnu::always_inline]] inline void add_run(const Run& x, const Rows& rows, Index groups, Eight (&totals)[together]) {
    constexpr bool is_k = block_length<Kind> == integer_run;
    float scales[together][16];
    Eight sums[together] = {};
    for (Index r = 0; is_k && r < together; ++r) {
        read_scales<Kind>(rows[r], scales[r]);
        sums[r] = Kind == Format::Q6_K ? Eight{} : -half(rows[r] + 2) * multiples(rows[r], 1) * x.totals;
    }
#pragma GCC unroll 8
    for (Index g = 0; g < groups; ++g) {
#pragma GCC unroll 4
        for (Index r = 0; r < together; ++r) {
            add_group<Kind>(x, g, rows[r] + (is_k ? 0 : g * block_bytes<Kind>), scales[r], sums[r]);
        }
    }
    for (Index r = 0; r < together; ++r) {
        totals[r] += x.scale * sums[r];
    }
}

/// Of the first `count` stored rows from `first` on, which is at least one.
template <Format Kind>
[[gnu::flatten]] void dot_levels(const Run* x, const std::uint8_t* first, Index row_bytes, Index count, Index k,
                                 float* sums) {
    constexpr Index run_bytes = integer_run / block_length<Kind> * block_bytes<Kind>;
    Rows rows;
    for (Index r = 0; r < together; ++r) {
        rows[r] = first + min(r, count - 1) * row_bytes;
    }
    const std::uint8_t* ahead = first + together * row_bytes + 2048;
    Eight totals[together] = {};
    for (; k >= integer_run; k -= integer_run, ahead += together * run_bytes) {
        for (Index line = 0; line < together * run_bytes; line += 64) {
            __builtin_prefetch(ahead + line);
        }
        add_run<Kind>(*x++, rows, groups_in_run, totals);
        for (const std::uint8_t*& row : rows) {
            row += run_bytes;
        }
    }
    if (block_length<Kind> == group && k > 0) {
        add_run<Kind>(*x, rows, k / group, totals);
    }
    for (Index r = 0; r < min(count, together); ++r) {
        sums[r] = total(totals[r]);
    }
}

} // namespace

Index integer_matvec_scratch_floats(Index k) {
    return (ceil_div(k, integer_run) * Index{sizeof(Run)} + Index{alignof(Run)}) / Index{sizeof(float)};
}

void times_levels(const float* x, const Operand& b, Index n, Index k, float* sums, float* scratch) {
    const auto padding = -reinterpret_cast<std::uintptr_t>(scratch) % alignof(Run);
    auto* runs = reinterpret_cast<Run*>(reinterpret_cast<std::byte*>(scratch) + padding);
    with_block_format(b.values.format, [&]<Format Kind>() {
        for (Index i = 0; i < k; i += integer_run) {
            runs[i / integer_run].set(x + i, min(integer_run, k - i), block_centre<Kind>);
        }
        const auto bytes_of = [](Index weights) { return weights / block_length<Kind> * block_bytes<Kind>; };
        const auto* blocks = reinterpret_cast<const std::uint8_t*>(b.values.data) + bytes_of(b.first);
        const Index row_bytes = bytes_of(b.column_stride);
        for (Index column = 0; column < n; column += together) {
            dot_levels<Kind>(runs, blocks + column * row_bytes, row_bytes, n - column, k, sums + column);
        }
    });
}

} // namespace vernier::kernels::VERNIER_ISA
