#pragma once

#include "kernels/common/types.h"

namespace vernier::kernels {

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

} // namespace vernier::kernels
