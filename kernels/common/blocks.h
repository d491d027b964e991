#pragma once

// Reading GGUF's block formats, for a processor's vectors and a GPU's threads alike. engine/core/quantization.cpp
// describes and writes them.

#include "kernels/common/types.h"

namespace vernier::kernels {

template <Format Kind>
constexpr Index block_length = Kind == Format::Q6_K || Kind == Format::Q5_K || Kind == Format::Q4_K ? 256 : 32;

template <Format Kind>
constexpr Index block_bytes = [] {
    constexpr Index bytes[] = {34, 210, 24, 22, 176, 20, 18, 144};
    return bytes[static_cast<int>(Kind) - static_cast<int>(Format::Q8_0)];
}();

/// Calls `body<Kind>()` for a block format.
template <class Body>
[[gnu::always_inline]] constexpr void with_block_format(Format format, Body body) {
    switch (format) {
    case Format::Q8_0:
        return body.template operator()<Format::Q8_0>();
    case Format::Q6_K:
        return body.template operator()<Format::Q6_K>();
    case Format::Q5_1:
        return body.template operator()<Format::Q5_1>();
    case Format::Q5_0:
        return body.template operator()<Format::Q5_0>();
    case Format::Q5_K:
        return body.template operator()<Format::Q5_K>();
    case Format::Q4_1:
        return body.template operator()<Format::Q4_1>();
    case Format::Q4_0:
        return body.template operator()<Format::Q4_0>();
    default:
        return body.template operator()<Format::Q4_K>();
    }
}

/// The multiple of a K block's scale (`kind` 0) or offset (1) that one of its eight groups has.
[[gnu::always_inline]] constexpr float multiple_of(const std::uint8_t* block, Index group, int kind) {
    const int shared = block[4 + group % 4 + Index{4} * kind];
    return static_cast<float>(group < 4 ? shared & 63 : (block[8 + group] >> (4 * kind) & 15) | (shared >> 6 << 4));
}

/// A block's weights from the i-th on, one for each lane. The lanes are at most 16, and i is a multiple of their
/// number. `Lanes` loads `bytes`, `signed_bytes` and `bits` into them, and a `half` into all. It makes them `real`, and
/// `on_grid` gives scale * (their low four bits - centre) + offset.
template <Format Kind, class Lanes>
[[gnu::always_inline]] constexpr auto weights_at(const std::uint8_t* block, Index i) {
    // `span` consecutive levels take the same bits of consecutive bytes.
    const auto plane = [&](Index start, Index bits, Index span) __attribute__((always_inline)) {
        const Index run = i / span;
        return Lanes::bytes(block + start + run / (8 / bits) * span + i % span) >>
               static_cast<int>(run % (8 / bits) * bits);
    };
    const auto scale = Lanes::half(block + (Kind == Format::Q6_K ? 208 : 0));
    if constexpr (Kind == Format::Q8_0) {
        return scale * Lanes::real(Lanes::signed_bytes(block + 2 + i));
    } else if constexpr (Kind == Format::Q6_K) {
        const auto levels = (plane(0, 4, 64) & 15) | (plane(128, 2, 32) & 3) << 4;
        return scale * static_cast<float>(static_cast<std::int8_t>(block[192 + i / 16])) * Lanes::real(levels - 32);
    } else if constexpr (Kind == Format::Q5_1) {
        return scale * Lanes::real((plane(8, 4, 16) & 15) | Lanes::bits(block + 4, i) << 4) + Lanes::half(block + 2);
    } else if constexpr (Kind == Format::Q5_0) {
        return scale * Lanes::real(((plane(6, 4, 16) & 15) | Lanes::bits(block + 2, i) << 4) - 16);
    } else if constexpr (Kind == Format::Q4_1) {
        return Lanes::on_grid(plane(4, 4, 16), 0, scale, Lanes::half(block + 2));
    } else if constexpr (Kind == Format::Q4_0) {
        return Lanes::on_grid(plane(2, 4, 16), 8, scale, -0.0F);
    } else {
        const auto own_scale = scale * multiple_of(block, i / 32, 0);
        const auto offset = -(Lanes::half(block + 2) * multiple_of(block, i / 32, 1));
        if constexpr (Kind == Format::Q5_K) {
            return own_scale * Lanes::real((plane(48, 4, 32) & 15) | (plane(16, 1, 32) & 1) << 4) + offset;
        } else {
            return Lanes::on_grid(plane(16, 4, 32), 0, own_scale, offset);
        }
    }
}

} // namespace vernier::kernels
