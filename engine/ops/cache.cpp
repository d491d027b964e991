#include "engine/ops/cache.h"

#include "engine/ops/checks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vernier::ops {
namespace {

using namespace attention_input;

void check_cache(const TensorType& cache, const TensorType& chunk, const TensorType& slots,
                 const TensorType& positions) {
    require(is_float(chunk.dtype) && chunk.shape.rank() == 4, "a chunk must be floats [batch, tokens, heads, d]");
    require(cache.shape.rank() == 4 && cache.shape[2] > 0, "a cache must be [sequences, heads, capacity, d]");
    require_type(cache, {chunk.dtype, {cache.shape[0], chunk.shape[2], cache.shape[2], chunk.shape[3]}}, "the cache");
    require_type(slots, {DType::I32, chunk.shape.without_last().without_last()}, "the slots");
    require_type(positions, slots, "the positions");
}

/// One head of one token, which is row `row` of q.
class Query {
public:
    Query(const ReferenceCall& call, const CachedSize& size, Index row)
        : call_(&call),
          size_(size),
          row_(row),
          token_(row / size.heads),
          position_(static_cast<Index>(call.inputs[CachePositions][token_])),
          start_(position_ - token_ + first_of_sequence(call.inputs[CacheSlots].data(), token_)),
          slot_(static_cast<Index>(call.inputs[CacheSlots][token_])),
          first_(slot_ < 0 ? position_ : size.first_seen(position_, start_)) {}

    void attend(const AttentionOptions& options) const {
        const std::vector<double> weights = unnormalized_weights(options);
        const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
        for (Index position = first_; position <= position_; ++position) {
            const double* value = at(position, V, PastV);
            for (Index i = 0; i < size_.head_dim; ++i) {
                call_->outputs[0][row_ * size_.head_dim + i] += weights[position - first_] / total * value[i];
            }
        }
    }

private:
    [[nodiscard]] std::vector<double> unnormalized_weights(const AttentionOptions& options) const {
        const auto q = call_->inputs[Q].subspan(row_ * size_.head_dim, size_.head_dim);
        std::vector<double> scores;
        for (Index position = first_; position <= position_; ++position) {
            const double score = options.scale * std::inner_product(q.begin(), q.end(), at(position, K, PastK), 0.0);
            scores.push_back(options.softcap > 0 ? options.softcap * std::tanh(score / options.softcap) : score);
        }
        const double peak = std::ranges::max(scores);
        std::ranges::transform(scores, scores.begin(), [&](double score) { return std::exp(score - peak); });
        return scores;
    }

    [[nodiscard]] const double* at(Index position, Index chunk, Index cache) const {
        const Index head = size_.kv_head(row_ % size_.heads);
        if (position >= start_) {
            const Index token = token_ + position - position_;
            return &call_->inputs[chunk][(token * size_.kv_heads + head) * size_.head_dim];
        }
        const Index ring = slot_ * size_.kv_heads + head;
        return &call_->inputs[cache][(ring * size_.capacity + position % size_.capacity) * size_.head_dim];
    }

    const ReferenceCall* call_;
    CachedSize size_;
    Index row_, token_, position_, start_, slot_, first_;
};

} // namespace

Types CacheWrite::infer(const Types& inputs) const {
    require_count(inputs, 4);
    check_cache(inputs[0], inputs[1], inputs[2], inputs[3]);
    return {inputs[0]};
}

double CacheWrite::bytes(const Signature& types) const {
    return 2 * static_cast<double>(std::min(types.inputs[0].bytes(), types.inputs[1].bytes()));
}

std::vector<Overwrite> CacheWrite::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}};
}

void CacheWrite::reference(const ReferenceCall& call) const {
    const Shape& chunk = call.types.inputs[1].shape;
    const Index capacity = call.types.inputs[0].shape[2];
    const Index heads = chunk[2];
    const Index d = chunk[3];
    std::ranges::copy(call.inputs[0], call.outputs[0].begin());
    for (Index row = 0; row < chunk.rows(); ++row) {
        const auto slot = static_cast<Index>(call.inputs[2][row / heads]);
        const auto position = static_cast<Index>(call.inputs[3][row / heads]);
        if (slot >= 0) {
            const Index ring = slot * heads + row % heads;
            std::copy_n(&call.inputs[1][row * d], d, &call.outputs[0][(ring * capacity + position % capacity) * d]);
        }
    }
}

CachedSize::CachedSize(const Types& inputs, const AttentionOptions& options)
    : tokens(inputs[Q].shape[0] * inputs[Q].shape[1]),
      heads(inputs[Q].shape[2]),
      kv_heads(inputs[K].shape[2]),
      head_dim(inputs[Q].shape[3]),
      capacity(inputs[PastK].shape[2]),
      window(options.window > 0 ? options.window : capacity + tokens) {}

Index CachedSize::first_seen(Index position, Index start) const {
    return std::min(position, std::max({Index{0}, position + 1 - window, start - capacity}));
}

std::string CachedAttention::attributes() const {
    return Attention(options).attributes();
}

Types CachedAttention::infer(const Types& inputs) const {
    require_count(inputs, 7);
    require(options.dropout.rate == 0, "it has no dropout");
    check_cache(inputs[PastK], inputs[K], inputs[CacheSlots], inputs[CachePositions]);
    require_type(inputs[PastV], inputs[PastK], "the cache of values");
    require_type(inputs[V], inputs[K], "v");
    const Shape& q = inputs[Q].shape;
    require(q.rank() == 4 && q[2] % inputs[K].shape[2] == 0, "q must have a whole number of heads for each of k's");
    require_type(inputs[Q],
                 {inputs[K].dtype, inputs[CacheSlots].shape.with_appended(q[2]).with_appended(inputs[K].shape[3])},
                 "q");
    return {inputs[Q]};
}

double CachedAttention::flops(const Signature& types) const {
    const CachedSize size(types.inputs, options);
    return 4 * elements(types.inputs[Q]) * static_cast<double>(std::min(size.window, size.capacity));
}

std::vector<Index> CachedAttention::product_operands() const {
    return {Q, K, V, PastK, PastV};
}

Arithmetic CachedAttention::nearest_arithmetic(Arithmetic wanted) const {
    return Attention(options).nearest_arithmetic(wanted);
}

void CachedAttention::reference(const ReferenceCall& call) const {
    const CachedSize size(call.types.inputs, options);
    for (Index row = 0; row < call.types.inputs[Q].shape.rows(); ++row) {
        Query(call, size, row).attend(options);
    }
}

} // namespace vernier::ops
