#pragma once

#include "engine/core/index.h"

#include <string>
#include <vector>

namespace vernier {

/// A record that gives no row.
struct BadRow {
    Index line = 0;
    std::string place; ///< "line 7", or in a JSON array "line 1, record 7".
    std::string cause;
    std::string excerpt; ///< The record's start.
};

/// What tokenizing a file found, other than its tokens.
struct Remarks {
    static constexpr std::size_t most_listed = 100;

    Index bad_rows = 0;
    std::vector<BadRow> first_bad_rows;
    Index empty_answers = 0;
    Index first_empty_line = 0;
    Index dropped_reasoning = 0; ///< Replies, whose reasoning is not learned.
    Index undesirable = 0;       ///< Records that their label keeps out.

    /// Adds those of a later part of the file.
    void append(const Remarks& later) {
        bad_rows += later.bad_rows;
        first_bad_rows.insert(first_bad_rows.end(), later.first_bad_rows.begin(), later.first_bad_rows.end());
        first_bad_rows.resize(std::min(first_bad_rows.size(), most_listed));
        first_empty_line = empty_answers > 0 ? first_empty_line : later.first_empty_line;
        empty_answers += later.empty_answers;
        dropped_reasoning += later.dropped_reasoning;
        undesirable += later.undesirable;
    }
};

} // namespace vernier
