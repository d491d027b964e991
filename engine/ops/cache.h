#pragma once

// Attention over a sequence that arrives in chunks. A cache is [batch, kv_heads, capacity, head_dim], and keeps
// position p in row p mod capacity. `start` is int32 [batch]: the position of each sequence's first token in the chunk.
// A token at a negative position is padding, which is not kept and which only itself sees.

#include "engine/ops/attention.h"

namespace vernier::ops {

/// (cache, x [batch, tokens, kv_heads, head_dim], start) -> the cache, with the chunk's last tokens in it.
struct CacheWrite final : Op {
    [[nodiscard]] std::string_view name() const override { return "cache_write"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& /*types*/) const override { return 0; }
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

namespace attention_input {
enum : std::uint8_t { PastK = V + 1, PastV, Start };
} // namespace attention_input

struct CachedSize {
    Index batch, tokens, heads, kv_heads, head_dim, capacity;
    Index window; ///< A query sees at most this many keys, itself included.

    CachedSize(const Types& inputs, const AttentionOptions& options);

    [[nodiscard]] Index kv_head(Index head) const { return head / (heads / kv_heads); }
    /// The position of the first key that the query at `position` sees, in a chunk that begins at `start`.
    [[nodiscard]] Index first_seen(Index position, Index start) const;
};

/// (q, k, v, past_k, past_v, start) -> out. Causal attention over a chunk's own keys and those that the caches held
/// before it. Since the chunk need not be in the cache yet, a ring is as long as its window, whatever the chunk.
struct CachedAttention final : Op {
    AttentionOptions options; ///< With no dropout.

    explicit CachedAttention(AttentionOptions chosen) : options(chosen) {}

    [[nodiscard]] std::string_view name() const override { return "cached_attention"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    /// With the caches full, so a bound.
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override;
    [[nodiscard]] bool rounds_inside() const override { return true; }
    [[nodiscard]] Arithmetic nearest_arithmetic(Arithmetic wanted) const override;
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
