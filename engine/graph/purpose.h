#pragma once

// What a model's forward graph is built for, and the names by which the host addresses it.

#include "engine/graph/graph.h"

namespace vernier {

enum class Purpose : std::uint8_t {
    Train,    ///< The summed loss, with dropout.
    Evaluate, ///< The summed loss.
    Predict,  ///< The logits, or a network's outputs.
    Generate, ///< The logits of the last token, with a KV cache.
};

namespace port {
// A decoder's inputs, int32 [batch, tokens].
inline constexpr const char* ids = "ids";
inline constexpr const char* positions = "positions";

// Of a decoder or a network.
inline constexpr const char* targets = "targets";       ///< The classes to be predicted. Negative for no loss.
inline constexpr const char* random_key = "random_key"; ///< Present only where there is dropout.
inline constexpr const char* logits = "logits";
inline constexpr const char* loss = "loss"; ///< A scalar.

// A network's own. The first three are how names begin.
inline constexpr std::string_view data = "data.";          ///< One of its inputs, for a batch.
inline constexpr std::string_view counting = "positions."; ///< 0, 1, 2 and so on, along the last axis.
inline constexpr std::string_view result = "out.";
inline constexpr const char* present = "present"; ///< [batch]: 1 for an example, and 0 for what fills the batch up.
} // namespace port

/// How many rows or examples the graph takes at a time. Empty if it reads none.
inline std::optional<Index> batch_of(const Graph& graph) {
    for (const Value& value : graph.values()) {
        if (value.role == Role::Input && (value.name == port::ids || value.name.starts_with(port::data))) {
            return value.type.shape[0];
        }
    }
    return std::nullopt;
}

/// What the terms of its loss are called.
inline std::string_view targets_are(const Graph& graph) {
    return graph.find(port::ids) ? "tokens" : "targets";
}

} // namespace vernier
