#pragma once

// Attention over sequences that arrive in chunks. A cache is [sequences, kv_heads, capacity, head_dim], and keeps
// position p in row p mod capacity. `slots` and `positions` are int32 [batch, tokens]: which of those sequences each
// token of the chunk belongs to, and where in it. A sequence's tokens lie next to each other, in order. A token whose
// slot is negative is padding, which is not kept and which only itself sees.

#include "engine/ops/attention.h"

#include <algorithm>

namespace vernier::ops {

/// (cache, x [batch, tokens, kv_heads, head_dim], slots, positions) -> the cache, with the chunk's last tokens in it.
struct CacheWrite final : Op {
    [[nodiscard]] std::string_view name() const override { return "cache_write"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& /*types*/) const override { return 0; }
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

namespace attention_input {
enum : std::uint8_t { PastK = V + 1, PastV, CacheSlots, CachePositions };
} // namespace attention_input

/// The first token of the chunk that belongs to the same sequence as `token`.
template <class Slot>
Index first_of_sequence(const Slot* slots, Index token) {
    const auto is_other = [own = slots[token]](Slot slot) { return own < 0 || slot != own; };
    return std::partition_point(slots, slots + token, is_other) - slots;
}

struct CachedSize {
    Index tokens, heads, kv_heads, head_dim, capacity;
    Index window; ///< A query sees at most this many keys, itself included.

    CachedSize(const Types& inputs, const AttentionOptions& options);

    [[nodiscard]] Index kv_head(Index head) const { return head / (heads / kv_heads); }
    /// The position of the first key that the query at `position` sees, if the cache has those before `start`.
    [[nodiscard]] Index first_seen(Index position, Index start) const;
};

/// (q, k, v, past_k, past_v, slots, positions) -> out. Causal attention over a chunk's own keys and those that the
/// caches held before it. Since the chunk need not be in the cache yet, a ring is as long as its window, whatever the
/// chunk.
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
