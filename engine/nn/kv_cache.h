#pragma once

#include "engine/ops/attention.h"

#include <map>

namespace vernier {

namespace port {
/// int32, for each token: which sequence of the cache it belongs to, or -1 for padding.
inline constexpr const char* slots = "slots";
} // namespace port

/// Builds what mixes the tokens of a decoder that takes its sequence in chunks, and keeps what they need between them.
class KvCache {
public:
    /// For so many sequences, of up to `context` tokens each.
    KvCache(Tensor positions, Index sequences, Index context);

    /// Stands in for ops::attention(). The first layer to bring `k` gets a cache for it, in the current module: a ring
    /// if it has a window. A later layer that brings the same `k` reads that cache, and writes none.
    Tensor attend(Tensor q, Tensor k, Tensor v, const ops::AttentionOptions& options);
    /// Stands in for ops::CausalConvolution, with a ring of the last few inputs.
    Tensor convolve(Tensor x, Tensor weight);
    /// Stands in for ops::DeltaRule. Its cache has no axis for positions, so a sequence cannot be wound back.
    Tensor delta_rule(Tensors operands);

private:
    struct Past {
        Tensor keys;
        Tensor values;
    };

    Tensor keep(std::string_view name, Tensor x, Index capacity);

    Tensor positions_;
    Tensor slots_;
    Index sequences_;
    Index context_;
    std::map<ValueId, Past> pasts_; ///< By the chunk's keys.
};

/// [batch, tokens, width] -> [batch, 1, width]
Tensor last_token(Tensor states);

} // namespace vernier
