#pragma once

#include "engine/ops/attention.h"

#include <map>

namespace vernier {

namespace port {
/// int32 [batch]: the position of the chunk's first token, which is negative if padding comes before the sequence.
inline constexpr const char* start = "start";
} // namespace port

/// Builds the attention of a decoder that takes its sequence in chunks, and keeps keys and values between them.
class KvCache {
public:
    /// For sequences of up to `context` tokens.
    KvCache(Builder& builder, Index batch, Index context);

    /// Stands in for ops::attention(). The first layer to bring `k` gets a cache for it, in the current module: a ring
    /// if it has a window. A later layer that brings the same `k` reads that cache, and writes none.
    Tensor attend(Tensor q, Tensor k, Tensor v, const ops::AttentionOptions& options);

private:
    struct Past {
        Tensor keys;
        Tensor values;
    };

    Tensor keep(std::string_view name, Tensor x, Index capacity);

    Tensor start_;
    Index context_;
    std::map<ValueId, Past> pasts_; ///< By the chunk's keys.
};

/// [batch, tokens, width] -> [batch, 1, width]
Tensor last_token(Tensor states);

} // namespace vernier
