#pragma once

#include "engine/data/answers.h"

namespace vernier {

/// What would spoil a fine-tune, although every record is sound. Rows count from 1.
struct DataFindings {
    /// Rows that are like an earlier one, with the first such pair.
    struct Repeats {
        Index count = 0;
        Index row = 0;
        Index earlier = 0;
    };

    /// Memory grows with the rows that are compared.
    static constexpr Index most_rows = 100'000;

    Index examined = 0;
    bool is_partial = false;
    Repeats duplicates;
    Repeats conflicts; ///< The same prompt, with another answer.
    Repeats overlap;   ///< Validation rows, whose prompt is that of a training row.
    /// As LabelCounts has them, where one value is far commoner than another.
    std::map<std::string, LabelCounts::Counts> lopsided;

    /// A sentence for each.
    [[nodiscard]] std::vector<std::string> describe() const;
};

/// `decode` gives an answer's text. If it is empty, labels are not looked at.
DataFindings examine_data(const Dataset& data, const Dataset& validation,
                          const std::function<std::string(std::span<const std::int32_t>)>& decode);

} // namespace vernier
