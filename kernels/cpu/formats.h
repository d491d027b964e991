#pragma once

// Loading and storing vectors in any format. The 16-bit ones are inlined, because a training step is full of them.

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/simd.h"

#include <type_traits>

namespace vernier::kernels::VERNIER_ISA {

using Halves = std::uint16_t __attribute__((vector_size(lanes * 2)));
using Integers = std::int32_t __attribute__((vector_size(lanes * 4)));

inline Words bits_of(Floats v) {
    return __builtin_bit_cast(Words, v);
}

inline Floats from_bits(Words bits) {
    return __builtin_bit_cast(Floats, bits);
}

inline Floats abs(Floats v) {
    return from_bits(bits_of(v) & 0x7FFFFFFFU);
}

inline Integers is_nan(Floats v) {
    return v != v; // NOLINT(misc-redundant-expression): only NaN differs from itself
}

/// Rounds to nearest even a number that is to lose its low `Dropped` bits, and leaves them where they are.
template <unsigned Dropped>
inline Words round_off(Words bits) {
    return (bits + ((1U << (Dropped - 1)) - 1) + ((bits >> Dropped) & 1U)) & (~0U << Dropped);
}

/// For the formats that have fp32's exponent.
template <unsigned MantissaBits>
inline Floats shortened(Floats v) {
    return is_nan(v) ? splat(__builtin_nanf("")) : from_bits(round_off<23 - MantissaBits>(bits_of(v)));
}

/// A format with fewer exponent bits than fp32. `Overflow` is its first pattern that is not finite.
template <unsigned Bits, unsigned MantissaBits, unsigned Bias, std::uint32_t Overflow>
struct SmallFloat {
    static constexpr unsigned dropped = 23 - MantissaBits;
    static constexpr std::uint32_t nan = (1U << (Bits - 1)) - 1;
    static constexpr std::uint32_t rebias = (127 - Bias) << 23U;
    static constexpr float least_normal = __builtin_bit_cast(float, rebias + (1U << 23U));
    /// From here up, fp32's spacing is that of the format's subnormal numbers, so an addition rounds to them.
    static constexpr float aligner = least_normal * (1U << dropped);

    static Words encode(Floats v) {
        const Floats size = abs(v);
        const Words subnormal = bits_of(size + aligner) - bits_of(splat(aligner));
        const Words normal = round_off<dropped>(bits_of(size) - rebias) >> dropped;
        const Words pattern = size < least_normal ? subnormal : (normal < Overflow ? normal : Overflow + Words{});
        return (is_nan(v) ? nan + Words{} : pattern) | bits_of(v) >> 31U << (Bits - 1);
    }

    static Floats decode(Words bits) {
        const Words pattern = bits & nan;
        const Floats subnormal = from_bits(pattern + bits_of(splat(aligner))) - aligner;
        const Floats finite = pattern < 1U << MantissaBits ? subnormal : from_bits((pattern << dropped) + rebias);
        const Floats special = pattern == Overflow && pattern != nan ? splat(infinity) : splat(__builtin_nanf(""));
        return from_bits(bits_of(pattern < Overflow ? finite : special) | bits >> (Bits - 1) << 31U);
    }
};

using Fp16 = SmallFloat<16, 10, 15, 0x7C00>;
using E4m3 = SmallFloat<8, 3, 7, 0x7F>;
using E5m2 = SmallFloat<8, 2, 15, 0x7C>;

// GCC 12 converts integer vectors by halves, so the wide instruction sets spell it out.

inline Words widen(Halves h) {
#if defined(__AVX512F__)
    return __builtin_bit_cast(Words, _mm512_maskz_cvtepu16_epi32(0xFFFF, __builtin_bit_cast(__m256i, h)));
#elif defined(__AVX2__)
    return __builtin_bit_cast(Words, _mm256_cvtepu16_epi32(__builtin_bit_cast(__m128i, h)));
#else
    return __builtin_convertvector(h, Words);
#endif
}

/// Each word is below 2^16.
inline Halves narrow(Words w) {
#if defined(__AVX2__) && !defined(__AVX512F__)
    const auto both = __builtin_bit_cast(__m256i, w);
    return __builtin_bit_cast(Halves,
                              _mm_packus_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1)));
#else
    return __builtin_convertvector(w, Halves);
#endif
}

inline Floats from_fp16(Halves h) {
#if defined(__AVX512F__)
    return _mm512_maskz_cvtph_ps(0xFFFF, __builtin_bit_cast(__m256i, h));
#elif defined(__F16C__)
    return _mm256_cvtph_ps(__builtin_bit_cast(__m128i, h));
#else
    return Fp16::decode(widen(h));
#endif
}

inline Halves to_fp16(Floats v) {
#if defined(__AVX512F__)
    return __builtin_bit_cast(Halves, _mm512_maskz_cvtps_ph(0xFFFF, v, _MM_FROUND_TO_NEAREST_INT));
#elif defined(__F16C__)
    return __builtin_bit_cast(Halves, _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
#else
    return narrow(Fp16::encode(v));
#endif
}

/// It keeps subnormal numbers, which a copy must. No arithmetic gives any.
inline Halves to_bf16_exactly(Floats v) {
    return narrow(bits_of(shortened<7>(v)) >> 16U);
}

inline Halves to_bf16(Floats v) {
#if defined(__AVX512F__)
    if (has_avx512_bf16) {
        Halves h;
        asm volatile("vcvtneps2bf16 %1, %0" : "=v"(h) : "v"(v));
        return h;
    }
#endif
    return to_bf16_exactly(v);
}

/// Loads `count` values, and zeros for the other lanes.
inline Halves load_halves(const std::byte* from, Index count) {
    Halves h{};
#if defined(__AVX512F__)
    if (count != lanes) {
        return __builtin_bit_cast(Halves, _mm256_maskz_loadu_epi16(static_cast<__mmask16>((1U << count) - 1), from));
    }
#endif
    std::memcpy(&h, from, count * 2);
    return h;
}

inline void store_halves(std::byte* to, Halves h, Index count) {
#if defined(__AVX512F__)
    if (count != lanes) {
        return _mm256_mask_storeu_epi16(to, static_cast<__mmask16>((1U << count) - 1), __builtin_bit_cast(__m256i, h));
    }
#endif
    std::memcpy(to, &h, count * 2);
}

/// Whether a part of a vector is as quick to move as a whole one.
constexpr bool has_masks = lanes == 16;

/// To any format but the fp8 ones, which need a scale.
[[gnu::always_inline]] inline Floats rounded(Format format, Floats v) {
    switch (format) {
    case Format::TF32:
        return shortened<10>(v);
    case Format::BF16:
        return shortened<7>(v);
    case Format::F16:
        return from_fp16(to_fp16(v));
    default:
        return v;
    }
}

/// These take every case: fp8, a partial vector, a tally.
Floats load_slowly(Input from, Index count);
void store_slowly(Output to, Floats v, Index count);

/// Loads `count` values, and zeros for the other lanes.
[[gnu::always_inline]] inline Floats load(Input from, Index count = lanes) {
    if (from.format == Format::F32) {
        return load(from.floats(), count);
    }
    if ((count != lanes && !has_masks) || from.format > Format::F16) {
        return load_slowly(from, count);
    }
    const Halves h = load_halves(from.data, count);
    return from.format == Format::BF16 ? from_bits(widen(h) << 16U) : from_fp16(h);
}

[[gnu::always_inline]] inline void store(Output to, Floats v, Index count = lanes) {
    if (to.format == Format::F32) {
        store(to.floats(), v, count);
    } else if ((count != lanes && !has_masks) || to.format > Format::F16 || to.tally != nullptr) {
        store_slowly(to, v, count);
    } else {
        store_halves(to.data, to.format == Format::BF16 ? to_bf16(v) : to_fp16(v), count);
    }
}

/// Restates a pointer's format as a constant, which takes the branches out of its loads and stores.
template <Format Known>
struct Assume {
    Input operator()(Input from) const { return {from.data, Known, 1}; }
    Output operator()(Output to) const { return {to.data, Known, 1, nullptr}; }
};

struct AssumeNothing {
    Input operator()(Input from) const { return from; }
    Output operator()(Output to) const { return to; }
};

/// Calls `body(known)`, where `known(pointer)` is the same pointer. Each common format gets a copy of the body's loop.
/// `holds` says that every pointer to be passed has this format, and no tally.
template <class Body>
[[gnu::flatten]] inline void assuming(Format format, bool holds, Body body) {
    if (holds && format == Format::F32) {
        body(Assume<Format::F32>{});
    } else if (holds && format == Format::BF16) {
        body(Assume<Format::BF16>{});
    } else if (holds && format == Format::F16) {
        body(Assume<Format::F16>{});
    } else {
        body(AssumeNothing{});
    }
}

/// The same, for the format of `first` if all that are set have it.
template <class Body, class... Pointers>
inline void assuming_alike(Body body, Output first, Pointers... others) {
    const auto is_alike = [=]<class Pointer>(Pointer other) {
        if constexpr (std::is_same_v<Pointer, Output>) {
            return !other || (other.format == first.format && other.tally == nullptr);
        } else {
            return !other || other.format == first.format;
        }
    };
    assuming(first.format, is_alike(first) && (is_alike(others) && ...), body);
}

/// The number of lanes that a comparison holds for.
inline Index count_lanes(Integers holds) {
    return static_cast<Index>(-sum_of_lanes(__builtin_convertvector(holds, Floats)));
}

inline void add_atomically(std::int64_t& total, Index amount) {
    if (amount > 0) {
        __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
    }
}

} // namespace vernier::kernels::VERNIER_ISA
