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
// A decoder's inputs, with an integer for each token.
inline constexpr const char* ids = "ids";
inline constexpr const char* positions = "positions";
inline constexpr const char* places = "places";     ///< In a padded batch. Only a ragged one with dropout has them.
inline constexpr const char* is_token = "is_token"; ///< 0 for padding. Only where tokens are counted.
inline constexpr const char* target_tokens = "target_tokens"; ///< Of a ragged batch: the token that predicts each.
// Of a ragged batch whose sequences share their starts. They are spelled out end to end for whatever mixes tokens.
inline constexpr const char* sequence_tokens = "sequence_tokens"; ///< The token at each place in those.
inline constexpr const char* sequence_positions = "sequence_positions";
inline constexpr const char* token_places = "token_places";     ///< For each token, one of its places in those.
inline constexpr const char* adapter_switch = "adapter_switch"; ///< A scalar: 1, or 0 for the model without adapters.

// Of a decoder or a network.
inline constexpr const char* targets = "targets";       ///< The classes to be predicted. Negative for no loss.
inline constexpr const char* random_key = "random_key"; ///< Present only where there is dropout.
inline constexpr const char* logits = "logits";
inline constexpr const char* loss = "loss";               ///< A scalar.
inline constexpr std::string_view measured = "measured."; ///< How the outputs begin that an objective reads.

// A network's own. The first three are how names begin.
inline constexpr std::string_view data = "data.";          ///< One of its inputs, for a batch.
inline constexpr std::string_view counting = "positions."; ///< 0, 1, 2 and so on, along the last axis.
inline constexpr std::string_view result = "out.";
inline constexpr const char* present = "present"; ///< [batch]: 1 for an example, and 0 for what fills the batch up.
} // namespace port

} // namespace vernier
