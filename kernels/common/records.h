#pragma once

#include "kernels/common/types.h"

namespace vernier::kernels {

/// Which tokens of a batch follow each other in a record. See engine/ops/recurrence.h.
struct Records {
    const std::int32_t* positions;
    const std::int32_t* slots; ///< Null without a cache.
    Index tokens;
    Index row_tokens;

    /// Whether the batch has the token of the same record that lies so far back.
    [[nodiscard]] constexpr bool reaches(Index token, Index back) const {
        return token < tokens && back <= positions[token] && back <= token % row_tokens &&
               (slots == nullptr || slots[token - back] == slots[token]);
    }
    /// Its sequence in the cache, or -1.
    [[nodiscard]] constexpr Index slot(Index token) const { return slots != nullptr ? slots[token] : -1; }
    [[nodiscard]] constexpr Index end_of_record(Index token) const {
        while (reaches(++token, 1)) {
        }
        return token;
    }
    /// For a token that it does not reach, the row that a cache of rings has it in, or -1.
    [[nodiscard]] constexpr Index cached_row(Index token, Index back, Index capacity) const {
        return slot(token) >= 0 && back <= positions[token]
                   ? slot(token) * capacity + (positions[token] - back) % capacity
                   : -1;
    }
};

} // namespace vernier::kernels
