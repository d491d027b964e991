#include "engine/backends/cpu/kernel_builder.h"
#include "engine/ops/cache.h"

namespace vernier::cpu {
namespace {

using namespace ops::attention_input;

BuiltKernel cache_write(const ops::CacheWrite& /*op*/, const Signature& types, const Machine& /*machine*/) {
    return {"a copy", 0, [cache = types.inputs[0].shape, tokens = types.inputs[1].shape[1]](const Call& call) {
                const Index heads = cache[1];
                const Index capacity = cache[2];
                const Index d = cache[3];
                const Index kept = std::min(tokens, capacity);
                call.copy(call.in(0), call.out(0), cache.elements());
                call.for_rows(cache[0] * heads * kept, d, [&](Index row) {
                    const Index ring = row / kept;
                    const Index sequence = ring / heads;
                    const Index token = tokens - kept + row % kept;
                    if (const Index position = call.integers(2)[sequence] + token; position >= 0) {
                        call.kernels->copy(call.in(1) + ((sequence * tokens + token) * heads + ring % heads) * d,
                                           call.out(0) + (ring * capacity + position % capacity) * d, d);
                    }
                });
            }};
}

/// Cuts a node into tasks, each some consecutive queries of one head, and finds the keys that they see.
class QueryBlocks {
public:
    QueryBlocks(const ops::AttentionOptions& options, const Signature& types)
        : size_(types.inputs, options),
          blocks_(ceil_div(size_.tokens, most_queries)),
          largest_{.queries = ceil_div(size_.tokens, blocks_),
                   .head_dim = size_.head_dim,
                   .window = size_.window,
                   .scale = static_cast<float>(options.scale),
                   .softcap = static_cast<float>(options.softcap),
                   .q = Unbound{&types}.in(Q),
                   .q_stride = size_.heads * size_.head_dim,
                   .rounding = kernel_format(types.arithmetic.input)} {}

    [[nodiscard]] Index count() const { return size_.batch * size_.heads * blocks_; }
    [[nodiscard]] const kernels::CachedHead& largest() const { return largest_; }

    void run(const Call& call, Index task, float* scratch) const {
        const Index sequence = task / blocks_ / size_.heads;
        const Index head = task / blocks_ % size_.heads;
        const Index token = task % blocks_ * size_.tokens / blocks_;
        const Index at = ((sequence * size_.tokens + token) * size_.heads + head) * size_.head_dim;
        kernels::CachedHead block = largest_;
        block.queries = (task % blocks_ + 1) * size_.tokens / blocks_ - token;
        block.first_position = call.integers(Start)[sequence] + token;
        block.q = call.in(Q) + at;
        find_keys(call, sequence, size_.kv_head(head), block);
        call.kernels->cached_attention(block, call.out(0) + at, scratch);
    }

private:
    /// Enough to repay packing each block of keys, and few enough to waste little on those that the mask hides.
    static constexpr Index most_queries = 96;

    void find_keys(const Call& call, Index sequence, Index kv_head, kernels::CachedHead& block) const {
        const Index d = size_.head_dim;
        const Index start = call.integers(Start)[sequence];
        Index position = size_.first_seen(block.first_position, start);
        kernels::KeyRun* run = block.runs;
        // The past is in two runs where it wraps around the ring.
        for (; position < start; position += (run++)->count) {
            const Index row = position % size_.capacity;
            const Index at = ((sequence * size_.kv_heads + kv_head) * size_.capacity + row) * d;
            *run = {call.in(PastK) + at, call.in(PastV) + at, d, position,
                    std::min(start - position, size_.capacity - row)};
        }
        const Index at = ((sequence * size_.tokens + position - start) * size_.kv_heads + kv_head) * d;
        *run = {call.in(K) + at, call.in(V) + at, size_.kv_heads * d, position,
                block.first_position + block.queries - position};
    }

    ops::CachedSize size_;
    Index blocks_;
    kernels::CachedHead largest_;
};

BuiltKernel cached_attention(const ops::CachedAttention& op, const Signature& types, const Machine& machine) {
    const QueryBlocks blocks(op.options, types);
    const Index scratch = whole_lines(machine.isa->kernels->cached_attention_scratch_floats(blocks.largest()));
    return {"some queries of a head a task, over blocks of keys", machine.threads * scratch, [=](const Call& call) {
                call.for_each(blocks.count(), [&](Index task, Index thread) {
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
