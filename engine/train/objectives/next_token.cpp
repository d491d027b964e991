#include "engine/train/objectives/next_token.h"

#include <numeric>

namespace vernier::objectives {
namespace {

/// Nothing, if the plan has no such input.
void count_from(Index start, std::span<std::int32_t> input, Index first, Index count) {
    if (!input.empty()) {
        const std::span part = input.subspan(first, count);
        std::iota(part.begin(), part.end(), static_cast<std::int32_t>(start));
    }
}

/// `count` includes any padding.
void write_tokens(const Row& row, Index first, Index count, Index place, const Ports& inputs) {
    std::ranges::copy(row.ids, inputs.get(port::ids).begin() + first);
    if (const std::span is_token = inputs.get(port::is_token); !is_token.empty()) {
        std::fill_n(is_token.begin() + first, row.ids.size(), 1);
    }
    count_from(place, inputs.get(port::places), first, count);
    count_from(0, inputs.get(port::positions), first, count);
    std::ranges::copy(row.positions, inputs.get(port::positions).begin() + first);
}

} // namespace

Graph NextToken::build(Purpose purpose, const BatchShape& shape, std::optional<double> dropout) const {
    Decoder decoder(*model_, {purpose, shape, dropout});
    return decoder.finish(port::loss, decoder.with_auxiliary_loss(loss(decoder))).graph;
}

/// Padding has no target and comes after a row's tokens, so under a causal mask its id does not matter.
Counts NextToken::collate(const MicroBatch& batch, const BatchShape& shape, const Ports& inputs) const {
    for (const Ports::Port& input : inputs.all()) {
        std::ranges::fill(input.as<std::int32_t>(), input.name == port::targets ? no_label : 0);
    }
    const std::span targets = inputs.get(port::targets);
    const std::span predictors = inputs.get(port::target_tokens);
    Counts counts;
    for (Index i = 0; i < std::ssize(batch.rows) && !batch.is_idle; ++i) {
        const Row& row = batch.rows[i];
        const Index place = (batch.first + i) % shape.rows * shape.row_tokens;
        const Index first = shape.is_ragged() ? counts.tokens : place;
        ensure(std::ssize(row.ids) <= shape.row_tokens, "a row fits the plan");
        write_tokens(row, first, shape.is_ragged() ? std::ssize(row.ids) : shape.row_tokens, place, inputs);
        for (Index token = 0; token + 1 < std::ssize(row.labels) && !targets.empty(); ++token) {
            if (!shape.is_ragged()) {
                targets[first + token] = row.labels[token + 1];
            } else if (row.labels[token + 1] != no_label) {
                predictors[counts.targets] = static_cast<std::int32_t>(first + token);
                targets[counts.targets++] = row.labels[token + 1];
            }
        }
        counts.tokens += std::ssize(row.ids);
    }
    return counts;
}

} // namespace vernier::objectives
