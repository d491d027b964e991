#pragma once

#include <cstddef>
#include <cstdint>

namespace vernier {

/// Counts, offsets and sizes in bytes. Signed, so that a difference is never a surprise. It is the type of
/// std::ssize(), which on macOS std::int64_t is not.
using Index = std::ptrdiff_t;
static_assert(sizeof(Index) == sizeof(std::int64_t));

constexpr Index ceil_div(Index n, Index d) {
    return n / d + (n % d > 0 ? 1 : 0);
}

constexpr Index round_up(Index n, Index multiple) {
    return ceil_div(n, multiple) * multiple;
}

/// For sizes that come from a user: they throw an Error before a result, or its alignment, could overflow.
Index checked_product(Index a, Index b);
Index checked_sum(Index a, Index b);

} // namespace vernier
