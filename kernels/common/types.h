#pragma once

#include <cstddef>
#include <cstdint>

namespace vernier::kernels {

using Index = std::ptrdiff_t;

enum class Activation : std::uint8_t { Relu, Silu, GeluTanh, GeluErf };

/// How floats are stored, or what they are rounded to. Kernels compute in fp32 whatever it is.
enum class Format : std::uint8_t { F32, TF32, BF16, F16, E4M3, E5M2, Q8_0, Q6_K, Q5_1, Q5_0, Q5_K, Q4_1, Q4_0, Q4_K };

/// A 16-bit accumulator is rounded after this many products, as a tensor core's is.
constexpr int accumulation_run = 16;

/// 2:4 metadata has a word for this many columns of a row. engine/ops/sparse_pattern.h defines the format.
constexpr int sparse_word_columns = 32;

/// One count for each value of an fp32 exponent field: the first is of zeros, the last of infinities and NaNs.
constexpr int exponent_bins = 256;

// What has a body in common/, cpu/pointers.h and cpu/kernels.h is always inlined, so that no instruction set's copy of
// it can be shared with another.

/// A pointer to blocks cannot advance by elements, so only the kernels that say so take one.
[[gnu::always_inline]] constexpr bool is_block(Format format) {
    return format >= Format::Q8_0;
}

[[gnu::always_inline]] constexpr Index size_of(Format format) {
    return format <= Format::TF32 ? 4 : (format <= Format::F16 ? 2 : 1);
}

/// What storing a tensor lost. Threads add to it atomically.
struct Tally {
    std::int64_t underflowed;  ///< Values that became zero.
    std::int64_t overflowed;   ///< Values that stopped being finite.
    std::int64_t updates;      ///< Weights that an optimizer meant to change.
    std::int64_t rounded_away; ///< Those of them that rounding left as they were.
};

/// `pointer + elements`, unless it is null.
template <class Pointer>
[[gnu::always_inline]] inline Pointer advanced(Pointer pointer, Index elements) {
    return pointer ? pointer + elements : pointer;
}

} // namespace vernier::kernels
