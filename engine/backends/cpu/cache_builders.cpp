#include "engine/backends/cpu/kernel_builder.h"
#include "engine/ops/cache.h"

namespace vernier::cpu {
namespace {

using namespace ops::attention_input;

BuiltKernel cache_write(const ops::CacheWrite& /*op*/, const Signature& types, const Machine& /*machine*/) {
    return {"a copy", 0, [cache = types.inputs[0].shape](const Call& call) {
                const Index heads = cache[1];
                const Index capacity = cache[2];
                const Index d = cache[3];
                const Index tokens = call.inputs[2].elements();
                const std::int32_t* slots = call.integers(2);
                call.copy(call.in(0), call.out(0), cache.elements());
                call.for_rows(tokens * heads, d, [&](Index row) {
                    const Index token = row / heads;
                    const bool is_replaced = token + capacity < tokens && slots[token + capacity] == slots[token];
                    if (slots[token] >= 0 && !is_replaced) {
                        const Index ring = slots[token] * heads + row % heads;
                        call.kernels->copy(call.in(1) + row * d,
                                           call.out(0) + (ring * capacity + call.integers(3)[token] % capacity) * d, d);
                    }
                });
            }};
}

/// Has a task for each head of each token. One whose token begins a block takes all of its queries; the rest do
/// nothing.
class QueryBlocks {
public:
    QueryBlocks(const ops::AttentionOptions& options, const Signature& types)
        : size_(types.inputs, options),
          largest_{.queries = std::min(size_.tokens, most_queries),
                   .head_dim = size_.head_dim,
                   .window = size_.window,
                   .scale = static_cast<float>(options.scale),
                   .softcap = static_cast<float>(options.softcap),
                   .q = Unbound{&types}.in(Q),
                   .q_stride = size_.heads * size_.head_dim,
                   .rounding = kernel_format(types.arithmetic.input)} {}

    [[nodiscard]] const kernels::CachedHead& largest() const { return largest_; }

    void run(const Call& call, Index task, float* scratch) const {
        const Index tokens = call.inputs[CacheSlots].elements();
        const std::int32_t* slots = call.integers(CacheSlots);
        const std::int32_t* positions = call.integers(CachePositions);
        const auto begins_block = [&](Index i) {
            return i == 0 || slots[i] < 0 || slots[i] != slots[i - 1] || positions[i] % most_queries == 0;
        };
        const Index token = task % tokens;
        if (!begins_block(token)) {
            return;
        }
        const Index head = task / tokens;
        const Index at = (token * size_.heads + head) * size_.head_dim;
        kernels::CachedHead block = largest_;
        for (block.queries = 1; token + block.queries < tokens && !begins_block(token + block.queries);) {
            ++block.queries;
        }
        block.first_position = positions[token];
        block.q = call.in(Q) + at;
        find_keys(call, token, size_.kv_head(head), block);
        call.kernels->cached_attention(block, call.out(0) + at, scratch);
    }

private:
    /// Enough to repay packing each block of keys, and few enough to waste little on those that the mask hides.
    static constexpr Index most_queries = 96;

    void find_keys(const Call& call, Index token, Index kv_head, kernels::CachedHead& block) const {
        const Index d = size_.head_dim;
        const Index slot = call.integers(CacheSlots)[token];
        const Index start = block.first_position - token + ops::first_of_sequence(call.integers(CacheSlots), token);
        Index position = slot < 0 ? start : size_.first_seen(block.first_position, start);
        kernels::KeyRun* run = block.runs;
        // The past is in two runs where it wraps around the ring.
        for (; position < start; position += (run++)->count) {
            const Index row = position % size_.capacity;
            const Index at = ((slot * size_.kv_heads + kv_head) * size_.capacity + row) * d;
            *run = {call.in(PastK) + at, call.in(PastV) + at, d, position,
                    std::min(start - position, size_.capacity - row)};
        }
        const Index at = ((token + position - block.first_position) * size_.kv_heads + kv_head) * d;
        *run = {call.in(K) + at, call.in(V) + at, size_.kv_heads * d, position,
                block.first_position + block.queries - position};
    }

    ops::CachedSize size_;
    kernels::CachedHead largest_;
};

BuiltKernel cached_attention(const ops::CachedAttention& op, const Signature& types, const Machine& machine) {
    const QueryBlocks blocks(op.options, types);
    const Index scratch = whole_lines(machine.isa->kernels->cached_attention_scratch_floats(blocks.largest()));
    return {"some queries of a head a task, over blocks of keys", machine.threads * scratch, [=](const Call& call) {
                call.for_each(call.rows(Q), [&](Index task, Index thread) {
                    blocks.run(call, task, call.workspace + thread * scratch);
                });
            }};
}

} // namespace

void add_cache_builders(LoweringTable& table) {
    table.add(cache_write);
    table.add(cached_attention);
}

} // namespace vernier::cpu
