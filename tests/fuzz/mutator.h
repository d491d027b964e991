#pragma once

#include "engine/core/index.h"

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace vernier::fuzz {

/// Changes an input a token or a JSON value at a time. Changed bytes seldom get past the syntax, and most faults lie
/// behind it: a size of 0, a list where a number should be, two keys that disagree.
class Mutator {
public:
    /// It takes the words and values that it puts in from the samples.
    explicit Mutator(const std::vector<std::string>& samples);

    /// The same for the same seed.
    [[nodiscard]] std::string mutate(std::string_view input, std::uint64_t seed);

private:
    [[nodiscard]] std::string mutate_json(std::string_view text);
    [[nodiscard]] std::string mutate_tokens(std::string_view text);
    [[nodiscard]] std::string other_number(std::string_view number);

    std::size_t below(std::size_t bound) { return random_() % bound; }

    template <class Items>
    const auto& one_of(const Items& items) {
        return items[below(std::size(items))];
    }

    std::mt19937_64 random_;
    std::vector<std::string> words_;
    std::vector<std::pair<std::string, std::string>> members_; ///< Keys, and their values as JSON.
};

} // namespace vernier::fuzz
