#include "engine/data/micro_batch.h"

#include <cmath>
#include <ranges>

namespace vernier {

MicroBatch micro_batch_at(std::span<const Row> rows, Index first, const BatchShape& shape) {
    first = std::min(first, std::ssize(rows));
    const std::span<const Row> in_batch = first_of(rows.subspan(first), shape.rows - first % shape.rows);
    Index count = 0;
    for (Index room = shape.tokens; count < std::ssize(in_batch); ++count) {
        room -= std::ssize(in_batch[count].ids);
        if (shape.is_ragged() && room < 0) {
            ensure(count > 0, "a row fits the plan");
            break;
        }
    }
    return {in_batch.first(count), first, false, first_of(rows.subspan(first - first % shape.rows), shape.rows)};
}

std::vector<MicroBatch> micro_batches_of(std::span<const Row> rows, const BatchShape& shape) {
    std::vector<MicroBatch> all;
    for (Index first = 0; first < std::ssize(rows); first = all.back().end()) {
        all.push_back(micro_batch_at(rows, first, shape));
    }
    return all;
}

std::optional<RowLengths> ragged_lengths(const RowStats& stats, Index rows, Index row_tokens, bool packs) {
    if (!packs && stats.rows * (row_tokens - 1) - stats.targets < row_tokens - 1) {
        return std::nullopt;
    }
    const auto tokens = static_cast<double>(stats.tokens);
    const auto all = static_cast<double>(packs ? ceil_div(stats.tokens, row_tokens) : stats.rows);
    RowLengths lengths{.longest = packs ? row_tokens : stats.longest_row,
                       .mean_tokens = tokens / all,
                       .mean_targets = static_cast<double>(stats.targets) / all};
    double squares = 0;
    Index left = rows;
    for (const auto& [length, count] : std::views::reverse(stats.row_lengths)) {
        squares += static_cast<double>(count) * std::pow(static_cast<double>(length), 2);
        lengths.largest_batch += std::min(left, count) * length;
        left -= std::min(left, count);
    }
    lengths.record_tokens = std::llround(squares / tokens);
    // The longest may be a validation row, which is not among those.
    lengths.largest_batch = packs ? rows * row_tokens : std::max(lengths.largest_batch, lengths.longest);

    // Two standard deviations above the mean.
    const double variance = packs ? 0 : std::max(squares / all - std::pow(lengths.mean_tokens, 2), 0.0);
    const Index usual = std::llround(static_cast<double>(rows) * lengths.mean_tokens +
                                     2 * std::sqrt(static_cast<double>(rows) * variance));
    lengths.usual_batch =
        packs ? lengths.largest_batch : std::min(round_up(std::max(usual, lengths.longest), 64), lengths.largest_batch);
    return lengths;
}

} // namespace vernier
