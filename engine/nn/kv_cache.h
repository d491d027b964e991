#pragma once

#include "engine/ops/attention.h"

#include <map>

namespace vernier {

namespace port {
/// int32, for each token: which sequence of the cache it belongs to, or -1 for padding.
inline constexpr const char* slots = "slots";
} // namespace port

/// Builds the attention of a decoder that takes its sequence in chunks, and keeps keys and values between them.
class KvCache {
public:
    /// For so many sequences, of up to `context` tokens each.
    KvCache(Tensor positions, Index sequences, Index context);

    /// Stands in for ops::attention(). The first layer to bring `k` gets a cache for it, in the current module: a ring
    /// if it has a window. A later layer that brings the same `k` reads that cache, and writes none.
    Tensor attend(Tensor q, Tensor k, Tensor v, const ops::AttentionOptions& options);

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
