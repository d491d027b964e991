#include "engine/core/random.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace vernier {
namespace {

/// MurmurHash3's finaliser.
std::uint32_t mix(std::uint32_t x) {
    x = (x ^ (x >> 16U)) * 0x85EBCA6BU;
    x = (x ^ (x >> 13U)) * 0xC2B2AE35U;
    return x ^ (x >> 16U);
}

} // namespace

RandomKey RandomKey::child(Index label) const {
    std::uint64_t z = bits_ + 0x9E3779B97F4A7C15ULL * (static_cast<std::uint64_t>(label) + 1);
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBULL;
    return RandomKey(z ^ (z >> 31U));
}

RandomKey RandomKey::child(std::string_view label) const {
    RandomKey key = *this;
    for (const char letter : label) {
        key = key.child(static_cast<unsigned char>(letter));
    }
    return key;
}

std::uint32_t RandomKey::word(Index counter) const {
    const auto low = static_cast<std::uint32_t>(bits_);
    const auto high = static_cast<std::uint32_t>(bits_ >> 32U);
    return mix(mix(static_cast<std::uint32_t>(counter) + low) ^ high);
}

double RandomKey::uniform(Index counter) const {
    return (static_cast<double>(child(counter).bits() >> 12U) + 0.5) * 0x1p-52;
}

double RandomKey::normal(Index counter) const {
    return std::sqrt(-2 * std::log(uniform(2 * counter))) * std::cos(2 * std::numbers::pi * uniform(2 * counter + 1));
}

Index RandomKey::below(Index bound, Index counter) const {
    return static_cast<Index>(child(counter).bits() % static_cast<std::uint64_t>(bound));
}

std::vector<Index> RandomKey::permutation(Index n) const {
    std::vector<Index> order(n);
    std::iota(order.begin(), order.end(), Index{0});
    shuffle(std::span(order));
    return order;
}

} // namespace vernier
