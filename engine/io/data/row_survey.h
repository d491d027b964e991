#pragma once

#include "engine/io/dataset.h"

#include <map>

namespace vernier {

/// Counts over all the rows of a data set.
struct RowSurvey {
    /// What truncation takes away.
    struct Lost {
        Index rows = 0; ///< That lose anything.
        Index tokens = 0;
        Index targets = 0;
    };

    Index rows = 0;
    Index tokens = 0;
    Index targets = 0;
    Index longest_row = 0;
    Lost lost;
    Index idle_rows = 0;            ///< Those with no target.
    Index first_idle_row = 0;       ///< From 1.
    std::map<Index, Index> lengths; ///< How many records have each length, before truncation.
    std::string digest;             ///< The SHA-256 of each row's ids and labels, with their lengths.

    /// The length, before truncation, that this share of the records does not exceed.
    [[nodiscard]] Index length_at(double share) const;
};

RowSurvey survey_rows(const Dataset& data, Monitor& monitor);

/// "12 of 175 rows are longer than 256 tokens, ...". Empty if nothing is lost.
std::string describe_truncation(const RowSurvey& survey);

} // namespace vernier
