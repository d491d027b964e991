#pragma once

#include "engine/core/shape.h"
#include "engine/data/row_stats.h"

#include <span>
#include <vector>

namespace vernier {

/// What a plan takes in one run. If it is ragged, some rows of a batch are laid end to end, as many as fit. Otherwise
/// it takes a whole batch, padded.
struct BatchShape {
    Index rows = 1;       ///< In a batch. Ranks take whole batches, and each has its own key for dropout.
    Index row_tokens = 0; ///< The most in a row. 0 for a network's examples.
    Index tokens = 0;     ///< The capacity of a micro-batch, if it is ragged.

    [[nodiscard]] bool is_ragged() const { return tokens > 0; }
    /// Of an input that has an integer for each token, or if it is ragged for each of what `count` counts.
    [[nodiscard]] TensorType integers(Index Counts::* count = &Counts::tokens) const {
        return {DType::I32, is_ragged() ? Shape{1, tokens}.with_ragged(1, count) : Shape{rows, row_tokens}};
    }
};

/// Consecutive rows of a step, for one run of a plan.
struct MicroBatch {
    std::span<const Row> rows;
    Index first = 0;            ///< Among the step's rows.
    bool is_idle = false;       ///< It carries no loss: a rank with no rows of its own still has its part in the sums.
    std::span<const Row> whole; ///< The batch that it is a part of.

    [[nodiscard]] Index end() const { return first + std::ssize(rows); }
};

/// The one that begins at row `first`. It has no rows if there is no such row.
MicroBatch micro_batch_at(std::span<const Row> rows, Index first, const BatchShape& shape);
std::vector<MicroBatch> micro_batches_of(std::span<const Row> rows, const BatchShape& shape);

/// What planning needs to know of rows that differ in length, or have tokens with no target.
struct RowLengths {
    Index longest = 0;
    Index largest_batch = 0; ///< The tokens of the longest rows that could fall into one.
    Index usual_batch = 0;   ///< Few batches have more tokens.
    double mean_tokens = 0;
    double mean_targets = 0;
    Index record_tokens = 0; ///< The length of the record that a token is in, on average.
};

/// Empty if padding them would waste less than one row in all, as it does for plain text.
std::optional<RowLengths> ragged_lengths(const RowStats& stats, Index rows, Index row_tokens, bool packs);

} // namespace vernier
