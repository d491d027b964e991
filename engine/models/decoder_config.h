#pragma once

#include "engine/ops/activation.h"
#include "engine/ops/norm.h"

#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace vernier {

/// Of the modules that make and use PerLayerInputs.
struct PerLayerNames {
    std::string_view embedding;
    std::string_view projection; ///< Of the main embedding.
    std::string_view projection_norm;

    // Within a layer.
    std::string_view gate;
    std::string_view out;
    std::string_view out_norm;
};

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
    std::string_view attention_out_norm; ///< Of what the branch adds to the residual stream, as is the MLP's.
    std::string_view mlp_norm;
    std::string_view mlp = "mlp";
    std::string_view mlp_out_norm;
    std::string_view layer_scalar; ///< A stored number, not learned, that multiplies the layer's output.

    // Within attention: one projection for all three, or one each.
    std::string_view qkv;
    std::string_view q;
    std::string_view k;
    std::string_view v;
    std::string_view q_norm;
    std::string_view k_norm;
    std::string_view v_norm; ///< It has no weight.
    std::string_view attention_out;

    // Within the MLP.
    std::string_view gate;
    std::string_view up;
    std::string_view down;

    PerLayerNames per_layer;
};

struct RotaryPositions {
    std::vector<double> frequencies; ///< Radians a token, for each pair of a head.
    double magnitude = 1;
};

/// What can differ from one layer to the next.
struct LayerConfig {
    Index kv_heads = 0;
    Index head_dim = 0;
    Index mlp_size = 0;
    double scale = 1;               ///< Of attention's scores.
    Index window = 0;               ///< 0 for full attention.
    Index rotary = 0;               ///< Which of the model's `rotaries`.
    bool values_are_keys = false;   ///< One projection serves as both, before their norms.
    std::optional<Index> kv_source; ///< The earlier layer whose keys and values it reads, having none of its own.
};

/// A second, narrow embedding of each token for each layer, which gates a third branch of that layer.
struct PerLayerInputs {
    Index vocabulary_size = 0;
    Index width = 0; ///< 0 where there are none.
};

struct DropoutRates {
    double attention = 0;
    // Empty where the family has no such dropout.
    std::optional<double> embedding;
    std::optional<double> residual;
};

/// Low-rank adapters, as PEFT has them: a linear layer's output gains scale() B A dropout(x).
struct Lora {
    // The submodules of an adapted layer.
    static constexpr std::string_view down = "lora_A";
    static constexpr std::string_view up = "lora_B";

    Index rank = 0;
    double alpha = 0;
    double dropout = 0;
    bool rank_stabilized = false;
    std::set<std::string> modules; ///< The adapted layers' paths.

    [[nodiscard]] double scale() const {
        return alpha / (rank_stabilized ? std::sqrt(rank) : static_cast<double>(rank));
    }
};

/// One description for every pre-norm, decoder-only transformer that Vernier knows.
struct DecoderConfig {
    ModuleNames names;
    Index vocabulary_size = 0;
    Index hidden_size = 0;
    Index heads = 0;
    Index context_length = 0;
    std::vector<LayerConfig> layers;
    std::vector<RotaryPositions> rotaries;
    PerLayerInputs per_layer;

    ops::NormKind norm = ops::NormKind::Rms;
    double norm_epsilon = 0;
    double norm_offset = 0; ///< Added to an RMS norm's weight.
    double embedding_scale = 1;
    double attention_softcap = 0; ///< 0 for none.
    double logit_softcap = 0;     ///< 0 for none.
    ops::Activation activation = ops::Activation::Silu;
    DropoutRates dropout;

    bool weights_are_in_by_out = false; ///< Else a projection's weight is [out, in].
    bool qkv_bias = false;
    bool attention_out_bias = false;
    bool mlp_bias = false;
    bool tied_head = false;
    Index padding_id = -1;

    std::optional<Lora> lora;
    bool packs_rows = false; ///< A row may hold several records, each of which has positions from 0 and sees no other.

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
