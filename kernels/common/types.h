#pragma once

#include <cstddef>
#include <cstdint>

namespace vernier::kernels {

using Index = std::int64_t;

enum class Activation : std::uint8_t { Relu, Silu, GeluTanh, GeluErf };

/// How floats are stored, or what they are rounded to. Kernels compute in fp32 whatever it is.
enum class Format : std::uint8_t { F32, TF32, BF16, F16, E4M3, E5M2 };

// What has a body in this header and in cpu/kernels.h is always inlined, so that no instruction set's copy of it can be
// shared with another.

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

/// A pointer to floats of any format. Like any pointer, it advances by elements.
struct Input {
    const std::byte* data = nullptr;
    Format format = Format::F32;
    float scale = 1; ///< What an fp8 element is multiplied by.

    [[gnu::always_inline]] Input() = default;
    [[gnu::always_inline]] Input(const float* floats) : data(reinterpret_cast<const std::byte*>(floats)) {}
    [[gnu::always_inline]] Input(const std::byte* bytes, Format as, float times)
        : data(bytes), format(as), scale(times) {}

    [[gnu::always_inline]] explicit operator bool() const { return data != nullptr; }
    [[gnu::always_inline]] Input operator+(Index elements) const {
        return {data + elements * size_of(format), format, scale};
    }
    /// For the format F32.
    [[gnu::always_inline, nodiscard]] const float* floats() const { return reinterpret_cast<const float*>(data); }
};

/// The same, to write through. Storing rounds to nearest even.
struct Output {
    std::byte* data = nullptr;
    Format format = Format::F32;
    float scale = 1;        ///< What a value is divided by to become an fp8 element.
    Tally* tally = nullptr; ///< Set only in a step that is being probed.

    [[gnu::always_inline]] Output() = default;
    [[gnu::always_inline]] Output(float* floats) : data(reinterpret_cast<std::byte*>(floats)) {}
    [[gnu::always_inline]] Output(std::byte* bytes, Format as, float times, Tally* losses)
        : data(bytes), format(as), scale(times), tally(losses) {}

    [[gnu::always_inline]] explicit operator bool() const { return data != nullptr; }
    [[gnu::always_inline]] operator Input() const { return {data, format, scale}; }
    [[gnu::always_inline]] Output operator+(Index elements) const {
        return {data + elements * size_of(format), format, scale, tally};
    }
    [[gnu::always_inline, nodiscard]] float* floats() const { return reinterpret_cast<float*>(data); }
};

/// `pointer + elements`, unless it is null.
template <class Pointer>
[[gnu::always_inline]] inline Pointer advanced(Pointer pointer, Index elements) {
    return pointer ? pointer + elements : pointer;
}

/// What a dropout site needs to regenerate its mask. Element (row, column) is kept when its random word is at least
/// `threshold`. The words are those that engine/core/random.h defines.
struct DropoutMask {
    std::uint64_t key = 0;
    std::uint32_t threshold = 0; ///< 0 keeps everything.
    float scale = 1;             ///< Applied to what is kept.
};

/// How an optimizer rounds what it stores in 16 bits. Element i draws on word i of the key: the weight on its high
/// half, the first moment on its low half, and the second on its middle.
struct Dither {
    bool stochastic = false;
    std::uint64_t key = 0;
};

/// One AdamW step's scalars, with the bias corrections already folded in.
struct AdamWStep {
    float gradient_scale;
    float decay; ///< 1 - lr * weight_decay
    float one_minus_beta1;
    float beta2;
    float one_minus_beta2;
    float step_size;          ///< lr / (1 - beta1^t)
    float inverse_correction; ///< 1 / sqrt(1 - beta2^t)
    float epsilon;
};

struct SgdStep {
    float gradient_scale;
    float learning_rate;
    float weight_decay;
    float momentum;
    bool nesterov;
};

} // namespace vernier::kernels
