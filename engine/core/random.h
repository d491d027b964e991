#pragma once

#include "engine/core/index.h"

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace vernier {

/// A counter-based generator. It has no state to advance: a number depends only on the key and on what is asked
/// for, so any part of a run can be reproduced in any order.
class RandomKey {
public:
    explicit constexpr RandomKey(std::uint64_t bits) : bits_(bits) {}

    [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }

    /// An independent key for each label: the SplitMix64 sequence that starts at this key.
    [[nodiscard]] RandomKey child(Index label) const;
    [[nodiscard]] RandomKey child(std::string_view label) const;

    /// 32 random bits, from 32-bit arithmetic alone, so that kernels can make a vector of them at a time.
    [[nodiscard]] std::uint32_t word(Index counter) const;
    /// In (0, 1).
    [[nodiscard]] double uniform(Index counter) const;
    [[nodiscard]] double normal(Index counter) const;
    /// In [0, bound).
    [[nodiscard]] Index below(Index bound, Index counter) const;
    /// 0 to n - 1, shuffled.
    [[nodiscard]] std::vector<Index> permutation(Index n) const;

    template <class T>
    void shuffle(std::span<T> items) const {
        for (Index i = std::ssize(items) - 1; i > 0; --i) {
            std::swap(items[i], items[below(i + 1, i)]);
        }
    }

private:
    std::uint64_t bits_;
};

} // namespace vernier
