#pragma once

#include "engine/data/dataset.h"

namespace vernier {

/// A preference that holds its own tokens. See Answers.
struct PreferenceRow {
    std::vector<std::int32_t> ids;
    std::vector<std::int32_t> labels;
    Answers answers{};

    [[nodiscard]] Row row() const { return {.ids = ids, .labels = labels, .answers = answers}; }
};

/// Joins two sequences, one of which may be empty. The prompt is what they share before either has a target, and an
/// answer ends with its last target. Throws an Error if there is no prompt, or a sequence has no target.
PreferenceRow join_answers(const Row& chosen, const Row& rejected);

/// The prompt of a row that has one answer, with that of another such row, as its chosen one. It is cut at
/// `most_tokens`.
PreferenceRow mismatched(const Row& prompt_of, const Row& answer_of, Index most_tokens);

} // namespace vernier
