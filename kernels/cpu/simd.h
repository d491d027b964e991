#pragma once

// The files that include this header are compiled once for each instruction set, into the namespace VERNIER_ISA.
// They must call no inline function from outside that namespace (std::min, say): the linker keeps one copy of such a
// function, and could keep the AVX-512 one for every caller. tests/checks/isa_symbols.cmake holds them to that.

#include "kernels/common/types.h"

#include <cstring>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace vernier::kernels::VERNIER_ISA {

#if defined(__AVX512F__)
constexpr Index lanes = 16;
#elif defined(__AVX2__)
constexpr Index lanes = 8;
#else
constexpr Index lanes = 4;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
constexpr Index vector_registers = 32;
#else
constexpr Index vector_registers = 16;
#endif

using Floats = float __attribute__((vector_size(lanes * sizeof(float))));
using Words = std::uint32_t __attribute__((vector_size(lanes * sizeof(float))));

constexpr float infinity = __builtin_inff();

constexpr Index min(Index a, Index b) {
    return a < b ? a : b;
}

constexpr Index max(Index a, Index b) {
    return a > b ? a : b;
}

constexpr Index ceil_div(Index n, Index d) {
    return (n + d - 1) / d;
}

constexpr Index round_up(Index n, Index multiple) {
    return ceil_div(n, multiple) * multiple;
}

inline Floats splat(float x) {
    return x - Floats{};
}

/// Makes the compiler forget what a register holds, and how it came to.
inline Floats opaque(Floats v) {
#if defined(__aarch64__)
    asm volatile("" : "+w"(v));
#else
    asm volatile("" : "+v"(v));
#endif
    return v;
}

/// 0, 1, 2, ...
inline Words lane_numbers() {
    Words numbers{};
    for (std::uint32_t i = 0; i < lanes; ++i) {
        numbers[i] = i;
    }
    return numbers;
}

/// Loads `count` values, and zeros for the other lanes.
inline Floats load(const float* from, Index count = lanes) {
    Floats v{};
    if (count == lanes) {
        std::memcpy(&v, from, sizeof v);
        return v;
    }
#if defined(__AVX512F__)
    return _mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << count) - 1), from);
#else
    for (Index i = 0; i < lanes; ++i) {
        v[i] = i < count ? from[i] : 0.0F;
    }
    return v;
#endif
}

inline void store(float* to, Floats v, Index count = lanes) {
    if (count == lanes) {
        std::memcpy(to, &v, sizeof v);
        return;
    }
#if defined(__AVX512F__)
    _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1U << count) - 1), v);
#else
    for (Index i = 0; i < lanes; ++i) {
        if (i < count) {
            to[i] = v[i];
        }
    }
#endif
}

/// The first `count` lanes of `v`, and `rest` in the others.
inline Floats first_lanes(Floats v, Index count, float rest = 0) {
    return count == lanes ? v : (lane_numbers() < static_cast<std::uint32_t>(count) ? v : splat(rest));
}

/// Calls `body(offset, count)` for each vector of `n` values. Only the last can have fewer than `lanes`.
template <class Body>
[[gnu::always_inline, gnu::flatten]] inline void for_each_vector(Index n, Body body) {
    Index i = 0;
    for (; i + lanes <= n; i += lanes) {
        body(i, lanes);
    }
    if (i < n) {
        body(i, n - i);
    }
}

inline Floats max(Floats a, Floats b) {
    return a > b ? a : b;
}

/// NaN stays NaN.
inline Floats at_most(Floats v, float limit) {
#if defined(__AVX512F__)
    return _mm512_maskz_min_ps(0xFFFF, splat(limit), v);
#elif defined(__AVX2__)
    return _mm256_min_ps(splat(limit), v);
#else
    return v > limit ? splat(limit) : v;
#endif
}

inline Floats sqrt(Floats v) {
#if defined(__AVX512F__)
    return _mm512_maskz_sqrt_ps(0xFFFF, v);
#elif defined(__AVX2__)
    return _mm256_sqrt_ps(v);
#elif defined(__x86_64__)
    return _mm_sqrt_ps(v);
#else
    return vsqrtq_f32(v);
#endif
}

/// Interleaves the low (Half 0) or high (Half 1) lanes of two vectors.
template <int Half, std::size_t... Lane>
inline Floats interleave(Floats a, Floats b, std::index_sequence<Lane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (Lane / 2 + Lane % 2 * lanes + Half * lanes / 2)...);
}

template <int Half>
inline Floats interleave(Floats a, Floats b) {
    return interleave<Half>(a, b, std::make_index_sequence<lanes>{});
}

inline float sum_of_lanes(Floats v) {
    for (Index width = lanes; width > 1; width /= 2) {
        v = interleave<0>(v, v) + interleave<1>(v, v);
    }
    return v[0];
}

inline float max_of_lanes(Floats v) {
    for (Index width = lanes; width > 1; width /= 2) {
        v = max(interleave<0>(v, v), interleave<1>(v, v));
    }
    return v[0];
}

/// Transposes a square block, by log2(lanes) perfect shuffles.
[[gnu::always_inline]] inline void transpose(Floats (&rows)[lanes]) {
#pragma GCC unroll 4
    for (Index width = lanes; width > 1; width /= 2) {
        Floats shuffled[lanes];
#pragma GCC unroll 8
        for (Index i = 0; i < lanes / 2; ++i) {
            shuffled[2 * i] = interleave<0>(rows[i], rows[i + lanes / 2]);
            shuffled[2 * i + 1] = interleave<1>(rows[i], rows[i + lanes / 2]);
        }
#pragma GCC unroll 16
        for (Index i = 0; i < lanes; ++i) {
            rows[i] = shuffled[i];
        }
    }
}

} // namespace vernier::kernels::VERNIER_ISA
