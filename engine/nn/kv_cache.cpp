#include "engine/nn/kv_cache.h"

#include "engine/core/error.h"
#include "engine/ops/cache.h"
#include "engine/ops/layout.h"
#include "engine/ops/recurrence.h"

#include <algorithm>

namespace vernier {

KvCache::KvCache(Tensor positions, Index sequences, Index context)
    : positions_(positions),
      slots_(positions.builder().input(port::slots, positions.type())),
      sequences_(sequences),
      context_(context) {}

Tensor KvCache::attend(Tensor q, Tensor k, Tensor v, const ops::AttentionOptions& options) {
    const Index capacity = options.window > 0 ? std::min(options.window, context_) : context_;
    if (!pasts_.contains(k.id())) {
        pasts_.emplace(k.id(), Past{keep("keys", k, capacity), keep("values", v, capacity)});
    }
    const Past& past = pasts_.at(k.id());
    ensure(past.keys.shape()[2] >= capacity, "a shared cache holds all that its readers see");
    return emit(ops::CachedAttention(options), {q, k, v, past.keys, past.values, slots_, positions_})[0];
}

Tensor KvCache::convolve(Tensor x, Tensor weight) {
    const Tensor one_head = ops::reshape(x, x.shape().with_columns(1).with_appended(x.shape().columns()));
    return emit(ops::CausalConvolution(),
                {x, weight, positions_, keep("inputs", one_head, weight.shape().columns() - 1), slots_})[0];
}

Tensor KvCache::delta_rule(Tensors operands) {
    Builder& builder = positions_.builder();
    const Shape k = operands[ops::delta_input::K].shape();
    const TensorType v = operands[ops::delta_input::V].type();
    const Tensor states = builder.source(builder.origin().module + ".cached_state",
                                         {v.dtype, {sequences_, k[2] * k[3], v.shape[3]}}, Role::Cache);
    operands.insert(operands.end(), {positions_, states, slots_});
    const Tensors results = emit(ops::DeltaRule{}, operands);
    builder.update(states, results[1]);
    return results[0];
}

/// Returns the cache as it was before the chunk. The scheduler puts the write after the last layer that reads that.
Tensor KvCache::keep(std::string_view name, Tensor x, Index capacity) {
    Builder& builder = x.builder();
    const Shape shape = x.shape();
    const Tensor cache = builder.source(fmt::format("{}.cached_{}", builder.origin().module, name),
                                        {x.type().dtype, {sequences_, shape[2], capacity, shape[3]}}, Role::Cache);
    builder.update(cache, emit(ops::CacheWrite{}, {cache, x, slots_, positions_})[0]);
    return cache;
}

Tensor last_token(Tensor states) {
    const Shape shape = states.shape();
    if (shape[1] == 1) {
        return states;
    }
    const Index row = shape[1] * shape[2];
    return ops::split(ops::reshape(states, {shape[0], 1, row}), {row - shape[2], shape[2]})[1];
}

} // namespace vernier
