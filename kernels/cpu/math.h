#pragma once

// Transcendental functions and activations, a vector at a time. NaN always propagates.

#include "kernels/cpu/simd.h"

namespace vernier::kernels::VERNIER_ISA {

/// e^x to about 2 ulp. Gives 0 below -87, where the result would be subnormal, and saturates above 88.
inline Floats exp(Floats x) {
    constexpr float lowest = -87.0F;
    constexpr float highest = 88.0F;
    constexpr float log2_e = 1.44269504F;
    // ln 2 in two parts. The first has few enough bits that n times it is exact.
    constexpr float ln2_high = 0.693359375F;
    constexpr float ln2_low = -2.12194440e-4F;
    // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
    constexpr float rounder = 12582912.0F;

    const Floats clamped = at_most(x, highest);
    const Floats shifted = clamped * log2_e + rounder;
    const Floats n = shifted - rounder;
    const Floats r = clamped - n * ln2_high - n * ln2_low;

    // |r| <= ln(2) / 2, so Taylor's series to r^7 is short by under 2^-27. Its terms are paired, because a processor
    // waits longer for a chain of seven multiply-adds than it works on them.
    const Floats square = r * r;
    const Floats high = (r * (1.0F / 5040) + 1.0F / 720) * square + (r * (1.0F / 120) + 1.0F / 24);
    const Floats series = (high * square + (r * (1.0F / 6) + 0.5F)) * square + r;

    const Floats two_to_n = __builtin_bit_cast(Floats, (__builtin_bit_cast(Words, shifted) + 127U) << 23U);
    return x < lowest ? Floats{} : (series + 1.0F) * two_to_n;
}

inline Floats sigmoid(Floats x) {
    return 1.0F / (1.0F + exp(-x));
}

/// Near zero the sigmoid's form would cancel. There Taylor's series to x^9 is short by under 2^-26.
inline Floats tanh(Floats x) {
    const Floats square = x * x;
    Floats series = square * (62.0F / 2835) - 17.0F / 315;
    series = series * square + 2.0F / 15;
    series = series * square - 1.0F / 3;
    return square < 0.0625F ? x + x * square * series : 2.0F * sigmoid(2.0F * x) - 1.0F;
}

/// The standard normal distribution function, to 1e-7 absolute (Abramowitz and Stegun, formula 7.1.26).
inline Floats normal_cdf(Floats x) {
    const Floats z = max(x, -x) * 0.707106781F;
    const Floats t = 1.0F / (1.0F + 0.3275911F * z);
    Floats series = t * 1.061405429F - 1.453152027F;
    series = series * t + 1.421413741F;
    series = series * t - 0.284496736F;
    series = series * t + 0.254829592F;
    const Floats tail = 0.5F * series * t * exp(-z * z);
    return x < 0.0F ? tail : 1.0F - tail;
}

struct ValueAndSlope {
    Floats value;
    Floats slope;
};

/// Once inlined, a caller pays only for the half that it reads.
template <Activation Kind>
inline ValueAndSlope evaluate(Floats x) {
    if constexpr (Kind == Activation::Relu) {
        return {x < 0.0F ? Floats{} : x, x > 0.0F ? splat(1) : Floats{}};
    } else if constexpr (Kind == Activation::Silu) {
        const Floats s = sigmoid(x);
        return {x * s, s + x * s * (1.0F - s)};
    } else if constexpr (Kind == Activation::GeluTanh) {
        // (1 + tanh(u)) / 2 is sigmoid(2u).
        constexpr float linear = 1.59576912F; // 2 sqrt(2 / pi)
        constexpr float cubic = linear * 0.044715F;
        const Floats s = sigmoid(x * (linear + cubic * x * x));
        return {x * s, s + x * s * (1.0F - s) * (linear + 3 * cubic * x * x)};
    } else {
        constexpr float density_at_zero = 0.398942280F;
        const Floats cdf = normal_cdf(x);
        return {x * cdf, cdf + x * density_at_zero * exp(-0.5F * x * x)};
    }
}

/// In a loop, the branch costs less than a copy of the loop for each kind would.
inline ValueAndSlope evaluate(Activation kind, Floats x) {
    switch (kind) {
    case Activation::Relu:
        return evaluate<Activation::Relu>(x);
    case Activation::Silu:
        return evaluate<Activation::Silu>(x);
    case Activation::GeluTanh:
        return evaluate<Activation::GeluTanh>(x);
    default:
        return evaluate<Activation::GeluErf>(x);
    }
}

/// cap tanh(x / cap), or x itself if the cap is 0.
inline ValueAndSlope soft_capped(Floats x, float cap) {
    if (cap == 0) {
        return {x, splat(1)};
    }
    const Floats t = tanh(x * (1 / cap));
    return {t * cap, 1.0F - t * t};
}

/// The largest of `n` values.
inline float largest(const float* x, Index n) {
    Floats peak = splat(-infinity);
    for_each_vector(n,
                    [&](Index i, Index count) { peak = max(peak, first_lanes(load(x + i, count), count, -infinity)); });
    return max_of_lanes(peak);
}

} // namespace vernier::kernels::VERNIER_ISA
