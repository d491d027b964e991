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

/// What a level is stored above.
template <Format Kind>
constexpr int block_centre = Kind == Format::Q6_K ? 32 : (Kind == Format::Q5_0 ? 16 : (Kind == Format::Q4_0 ? 8 : 0));

/// A block's stored levels from the i-th on, one for each lane. The lanes are at most 16, and i is a multiple of their
/// number. `Lanes` loads `bytes`, `signed_bytes` and `fifth_bits`, which are 0 or 16.
template <Format Kind, class Lanes>
[[gnu::always_inline]] constexpr auto levels_at(const std::uint8_t* block, Index i) {
    // `span` consecutive levels take the same bits of consecutive bytes. They go to the bits from `to` on.
    const auto plane = [&](Index start, int bits, Index span, int to) __attribute__((always_inline)) {
        const Index run = i / span;
        const auto bytes = Lanes::bytes(block + start + run / (8 / bits) * span + i % span);
        const int from = static_cast<int>(run % (8 / bits)) * bits;
        const auto moved = from >= to ? bytes >> (from - to) : bytes << (to - from);
        return from + bits == 8 && to == 0 ? moved : moved & static_cast<std::int16_t>(((1 << bits) - 1) << to);
    };
    if constexpr (Kind == Format::Q8_0) {
        return Lanes::signed_bytes(block + 2 + i);
    } else if constexpr (Kind == Format::Q6_K) {
        return plane(0, 4, 64, 0) | plane(128, 2, 32, 4);
    } else if constexpr (Kind == Format::Q5_K) {
        return plane(48, 4, 32, 0) | plane(16, 1, 32, 4);
    } else if constexpr (Kind == Format::Q4_K) {
        return plane(16, 4, 32, 0);
    } else if constexpr (Kind == Format::Q5_1 || Kind == Format::Q5_0) {
        return plane(block_bytes<Kind> - 16, 4, 16, 0) | Lanes::fifth_bits(block + block_bytes<Kind> - 20, i);
    } else {
        return plane(block_bytes<Kind> - 16, 4, 16, 0);
    }
}

/// Its weights likewise. `Lanes` also loads a `half` into all lanes, and gives scale * (level - centre) + offset
/// `on_grid`, where it may make use of there being `few` levels: sixteen.
template <Format Kind, class Lanes>
[[gnu::always_inline]] constexpr auto weights_at(const std::uint8_t* block, Index i) {
    constexpr bool few = Kind >= Format::Q4_1;
    const auto levels = levels_at<Kind, Lanes>(block, i);
    const auto scale = Lanes::half(block + (Kind == Format::Q6_K ? 208 : 0));
    if constexpr (Kind == Format::Q6_K) {
        const auto multiple = static_cast<float>(static_cast<std::int8_t>(block[192 + i / 16]));
        return Lanes::on_grid(levels, block_centre<Kind>, scale * multiple, -0.0F, few);
    } else if constexpr (block_length<Kind> == 256) {
        return Lanes::on_grid(levels, 0, scale * multiple_of(block, i / 32, 0),
                              -(Lanes::half(block + 2) * multiple_of(block, i / 32, 1)), few);
    } else if constexpr (Kind == Format::Q5_1 || Kind == Format::Q4_1) {
        return Lanes::on_grid(levels, 0, scale, Lanes::half(block + 2), few);
    } else {
        return Lanes::on_grid(levels, block_centre<Kind>, scale, -0.0F, few);
    }
}

} // namespace vernier::kernels
