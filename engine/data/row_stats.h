#pragma once

#include "engine/data/dataset.h"

#include <map>

namespace vernier {

/// Counts over all the rows of a data set.
struct RowStats {
    /// What records lose for being longer than a row.
    struct Lost {
        Index rows = 0;     ///< The records that lose anything.
        Index left_out = 0; ///< Those of them that have no row.
        Index tokens = 0;
        Index targets = 0;
    };

    Index rows = 0;
    Index records = 0; ///< For plain text, its rows.
    Index tokens = 0;
    Index targets = 0;
    Index longest_row = 0;
    Index longest_sequence = 0; ///< Less than that, where a row has two answers.
    Index rejected = 0;         ///< The rows that have only a rejected answer.
    Index row_tokens = 0;       ///< The most that a row may have.
    Overflow overflow = Overflow::Truncate;
    Lost lost;
    Index idle_rows = 0;                ///< Those with no target.
    Index first_idle_row = 0;           ///< From 1.
    std::map<Index, Index> lengths;     ///< How many records have each length, as the file has them.
    std::map<Index, Index> row_lengths; ///< And how many rows.
    Index continued = 0;                ///< The records that go on in another row.
    std::string digest;                 ///< The SHA-256 of each row's ids and labels, with their lengths.

    /// The length that this share of the records does not exceed.
    [[nodiscard]] Index length_at(double share) const;
};

RowStats row_stats_of(const Dataset& data, Monitor& monitor);

/// "12 of 175 records are longer than 256 tokens, ...". Empty if nothing is lost.
std::string describe_truncation(const RowStats& stats);

} // namespace vernier
