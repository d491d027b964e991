#pragma once

// The random words of engine/core/random.h, and dropout's masks, a vector at a time.

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/simd.h"

namespace vernier::kernels::VERNIER_ISA {

/// The word of each lane's key and counter.
inline Words random_words(Words key_low, Words key_high, Words counters) {
    const auto mix = [](Words x) {
        x = (x ^ (x >> 16U)) * 0x85EBCA6BU;
        x = (x ^ (x >> 13U)) * 0xC2B2AE35U;
        return x ^ (x >> 16U);
    };
    return mix(mix(counters + key_low) ^ key_high);
}

/// Words `first`, `first + 1`, ... of one key.
inline Words random_words(std::uint64_t key, Index first) {
    return random_words(static_cast<std::uint32_t>(key) + Words{}, static_cast<std::uint32_t>(key >> 32U) + Words{},
                        lane_numbers() + static_cast<std::uint32_t>(first));
}

inline std::uint64_t key_of_row(const DropoutMask& mask, Index row) {
    std::uint64_t z = mask.key + 0x9E3779B97F4A7C15ULL * (static_cast<std::uint64_t>(row) + 1);
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31U);
}

/// The dropout mask of one row, as factors: 0 or the mask's scale.
class RowMask {
public:
    RowMask(const DropoutMask& mask, Index row)
        : key_(key_of_row(mask, row)), threshold_(mask.threshold), scale_(mask.scale) {}

    [[nodiscard]] Floats factors(Index first_column) const {
        return random_words(key_, first_column) >= threshold_ ? splat(scale_) : Floats{};
    }

private:
    std::uint64_t key_;
    std::uint32_t threshold_;
    float scale_;
};

/// The same factors a column at a time, with one of some consecutive rows in each lane.
class ColumnMask {
public:
    ColumnMask(const DropoutMask& mask, Index first_row) : threshold_(mask.threshold), scale_(mask.scale) {
        for (Index lane = 0; threshold_ > 0 && lane < lanes; ++lane) {
            const std::uint64_t key = key_of_row(mask, first_row + lane);
            key_low_[lane] = static_cast<std::uint32_t>(key);
            key_high_[lane] = static_cast<std::uint32_t>(key >> 32U);
        }
    }

    [[nodiscard]] Floats factors(Index column) const {
        if (threshold_ == 0) {
            return splat(1);
        }
        const Words words = random_words(key_low_, key_high_, static_cast<std::uint32_t>(column) + Words{});
        return words >= threshold_ ? splat(scale_) : Floats{};
    }

private:
    Words key_low_{};
    Words key_high_{};
    std::uint32_t threshold_;
    float scale_;
};

} // namespace vernier::kernels::VERNIER_ISA
