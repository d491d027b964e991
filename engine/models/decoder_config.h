#pragma once

#include "engine/ops/activation.h"
#include "engine/ops/norm.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vernier {

/// A family's names for the decoder's modules. Values in the graph carry the checkpoint's own names, so weights load
/// and export by name, and users see the names that they know. An empty name is a module that the family lacks.
struct ModuleNames {
    std::string_view base; ///< Holds all but the head. Some checkpoints leave it out of their names.
    std::string_view token_embedding;
    std::string_view position_embedding; ///< Without one, positions are rotary.
    std::string_view layers;
    std::string_view final_norm;
    std::string_view head = "lm_head";

    // Within a layer.
    std::string_view attention_norm;
    std::string_view attention;
    std::string_view mlp_norm;
    std::string_view mlp = "mlp";

    // Within attention: one projection for all three, or one each.
    std::string_view qkv;
    std::string_view q;
    std::string_view k;
    std::string_view v;
    std::string_view q_norm;
    std::string_view k_norm;
    std::string_view attention_out;

    // Within the MLP.
    std::string_view gate;
    std::string_view up;
    std::string_view down;
};

struct RotaryPositions {
    std::vector<double> frequencies; ///< Radians a token, for each pair of a head.
    double magnitude = 1;
};

struct LayerAttention {
    double scale = 1;
    Index window = 0; ///< 0 for full attention.
};

struct DropoutRates {
    double attention = 0;
    // Empty where the family has no such dropout.
    std::optional<double> embedding;
    std::optional<double> residual;
};

/// One description for every pre-norm, decoder-only transformer that Vernier knows.
struct DecoderConfig {
    ModuleNames names;
    Index vocabulary_size = 0;
    Index hidden_size = 0;
    Index mlp_size = 0;
    Index heads = 0;
    Index kv_heads = 0;
    Index head_dim = 0;
    Index context_length = 0;
    std::vector<LayerAttention> layers;
    RotaryPositions rotary;

    ops::NormKind norm = ops::NormKind::Rms;
    double norm_epsilon = 0;
    ops::Activation activation = ops::Activation::Silu;
    DropoutRates dropout;

    bool weights_are_in_by_out = false; ///< Else a projection's weight is [out, in].
    bool qkv_bias = false;
    bool attention_out_bias = false;
    bool mlp_bias = false;
    bool tied_head = false;
    Index padding_id = -1;

    double init_deviation = 0;
    double residual_init_scale = 1; ///< Shrinks the projections that write to the residual stream.

    [[nodiscard]] bool has_learned_positions() const { return !names.position_embedding.empty(); }

    /// Sets every rate that the family has.
    void override_dropout(double rate) {
        const auto replaced = [&](std::optional<double> old) { return old ? std::optional(rate) : old; };
        dropout = {rate, replaced(dropout.embedding), replaced(dropout.residual)};
    }
};

} // namespace vernier
