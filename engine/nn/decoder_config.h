#pragma once

#include "engine/graph/builder.h"
#include "engine/ops/activation.h"
#include "engine/ops/experts.h"

#include <cmath>
#include <functional>
#include <map>
#include <set>

namespace vernier {

struct RotaryPositions {
    std::vector<double> frequencies; ///< Radians a token, for each pair of the part of a head that is rotated.
    double magnitude = 1;
    std::vector<double> long_frequencies; ///< If there are any, for sequences longer than `original_length`.

    // What they were made from, for a format that has those in their place.
    double theta = 0;
    std::string type;
    double factor = 1;
    Index original_length = 0;
};

/// What lets a layer's tokens see each other.
enum class Mixer : std::uint8_t { Attention, Convolution, DeltaRule };

/// What can differ from one layer to the next.
struct LayerConfig {
    Index kv_heads = 0; ///< Fewer than the heads make it GQA.
    Index head_dim = 0;
    Index mlp_size = 0;
    double scale = 1; ///< Of attention's scores.
    Index window = 0; ///< 0 for full attention.
    Index rotary = 0; ///< Which of the model's `rotaries`. Negative for none.
    Mixer mixer = Mixer::Attention;
    bool has_experts = false; ///< In place of its MLP.
};

struct DeltaHeadSizes {
    Index key_heads = 0, value_heads = 0, key_dim = 0, value_dim = 0;
};

struct ExpertConfig {
    Index count = 0;
    Index mlp_size = 0;
    Index shared_mlp_size = 0; ///< Of one more, which every token goes to. 0 for none.
    ops::Routing routing;
    bool has_bias = false;     ///< For choosing. It is not learned.
    double balance_weight = 0; ///< Of the loss that evens out their load.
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
    static constexpr std::string_view magnitude = "lora_magnitude_vector";
    static constexpr std::string_view squared_norms = "lora_squared_norms"; ///< Of the frozen weights of each output.
    // Those of a table with a row for each token.
    static constexpr std::string_view token_rows = "token_adapter.trainable_tokens_delta";
    static constexpr std::string_view token_selector = "token_adapter.selector"; ///< One-hot: which row is whose.

    Index rank = 0;
    double alpha = 0;
    double dropout = 0;
    bool rank_stabilized = false;
    std::set<std::string> modules; ///< The adapted layers' paths.
    /// DoRA (Liu et al., 2024): the adapted weights of each output are scaled to a length that is learned too.
    bool has_magnitudes = false;
    std::set<std::string> saved_modules; ///< Those that are trained whole.
    /// In `token_modules`, the rows of these tokens are trained, and the frozen table has zeros in their place.
    std::vector<Index> tokens;
    std::set<std::string> token_modules;

    [[nodiscard]] double scale() const {
        return alpha / (rank_stabilized ? std::sqrt(rank) : static_cast<double>(rank));
    }
};

class Decoder;

/// A decoder-only language model: the sizes that all have, and its architecture's own forward pass.
struct DecoderConfig {
    /// From the tokens to the hidden states that the head reads. It holds whatever else the architecture has read.
    std::function<Tensor(Decoder&)> body;

    // Values in the graph carry the checkpoint's own names, so weights load and export by name.
    std::string_view base = "model"; ///< The module that holds all but the head. Some checkpoints leave it out.
    std::string_view token_embedding = "embed_tokens";
    static constexpr std::string_view head = "lm_head";
    std::vector<std::string> unread_modules; ///< Within the base. A checkpoint may hold weights for them.

    Index vocabulary_size = 0;
    Index added_tokens = 0; ///< The last of those, for which the model's files have no rows.
    /// For some of those, the tokens that their text was cut into before.
    std::map<Index, std::vector<std::int32_t>> pieces_of_tokens;
    Index hidden_size = 0;
    Index heads = 0;
    Index context_length = 0;
    std::vector<LayerConfig> layers;
    std::vector<RotaryPositions> rotaries;
    bool has_learned_positions = false;
    Index convolution_taps = 0;
    DeltaHeadSizes delta;
    ExpertConfig experts;

    double norm_epsilon = 0;
    double logit_scale = 1;
    double logit_softcap = 0; ///< 0 for none.
    ops::Activation activation = ops::Activation::Silu;
    DropoutRates dropout;
    bool weights_are_in_by_out = false; ///< Else a projection's weight is [out, in].
    bool tied_head = false;
    bool head_was_tied = false; ///< Until an adapter trained the head or the embedding alone.
    Index padding_id = -1;
    double init_deviation = 0;
    std::optional<Lora> lora;

    [[nodiscard]] std::string embedding_module() const {
        return std::string(base) + "." + std::string(token_embedding);
    }
};

} // namespace vernier
