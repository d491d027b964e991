#include "engine/core/glob.h"

#include <fmt/core.h>

#include <optional>

namespace vernier {
namespace {

/// Only the latest star is ever revisited, so no pattern takes more than quadratic time.
bool glob_matches(std::string_view pattern, std::string_view text) {
    std::size_t p = 0;
    std::size_t t = 0;
    std::optional<std::pair<std::size_t, std::size_t>> after_star;
    while (t < text.size()) {
        if (p < pattern.size() && pattern[p] == '*') {
            after_star = {++p, t};
        } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
            ++p;
            ++t;
        } else if (after_star) {
            p = after_star->first;
            t = ++after_star->second;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

} // namespace

bool matches_within(std::string_view glob, std::string_view path) {
    return glob_matches(fmt::format("*.{}.*", glob), fmt::format(".{}.", path));
}

} // namespace vernier
