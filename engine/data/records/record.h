#pragma once

#include "engine/core/index.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace vernier {

/// A record as it was cut out of its file. That is quick, and leaves parsing to the threads that tokenize.
struct RawRecord {
    Index line = 0;                 ///< Where it starts.
    Index item = 0;                 ///< From 1, in a JSON array, whose records may all share a line. Otherwise 0.
    std::string text;               ///< As the file has it.
    std::vector<std::string> cells; ///< Of a table.
    std::string fault;              ///< Why it is bad, if cutting it out showed that already.
    bool is_row = false;            ///< The file has no lines, so `line` counts its rows.

    /// "line 7", or "line 1, record 7".
    [[nodiscard]] std::string place() const {
        return (is_row ? "row " : "line ") + std::to_string(line) +
               (item > 0 ? ", record " + std::to_string(item) : "");
    }
};

/// Gives a file's records in order. Throws an Error if it cannot tell where the next one starts.
using RecordReader = std::function<std::optional<RawRecord>()>;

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
    Index ties = 0;              ///< Pairs that are left out, since their answers are the same.
    Index truncated = 0;         ///< Preferences with an answer that is cut.
    Index unanswered = 0;        ///< Those that are left out, since the cut leaves nothing of an answer.

    /// Adds those of a later part of the file.
    void append(const Remarks& later) {
        bad_rows += later.bad_rows;
        first_bad_rows.insert(first_bad_rows.end(), later.first_bad_rows.begin(), later.first_bad_rows.end());
        first_bad_rows.resize(std::min(first_bad_rows.size(), most_listed));
        first_empty_line = empty_answers > 0 ? first_empty_line : later.first_empty_line;
        empty_answers += later.empty_answers;
        dropped_reasoning += later.dropped_reasoning;
        undesirable += later.undesirable;
        ties += later.ties;
        truncated += later.truncated;
        unanswered += later.unanswered;
    }
};

} // namespace vernier
