#pragma once

// What the families' readers share.

#include "engine/models/architecture.h"
#include "engine/models/architectures/rotary.h"
#include "engine/nn/decoder_config.h"

#include <functional>

namespace vernier {

constexpr Index most_layers = 1024;
inline constexpr const char* sliding_type = "sliding_attention";
inline constexpr const char* full_type = "full_attention";

/// The defaults in which the Llama-like families differ. 0 means that it follows from the other sizes.
struct LlamaLikeDefaults {
    Index vocabulary_size, mlp_size, kv_heads, head_dim, context_length;
    Index hidden_size = 4096;
    Index layers = 32;
    Index heads = 32;
    const char* activation_key = "hidden_act";
    const char* activation = "silu";
    std::optional<Index> padding_id;
    const char* epsilon_key = "rms_norm_eps";
    double epsilon = 1e-6;
};

/// All but RoPE and the windows. The layers come out alike.
DecoderConfig read_llama_like(ConfigReader& config, const LlamaLikeDefaults& defaults);

/// With one RoPE for all layers.
DecoderConfig read_with_one_rope(ConfigReader& config, const LlamaLikeDefaults& defaults,
                                 const RotaryDefaults& rope = {});
/// The same with Qwen's defaults, and its windows.
DecoderConfig read_qwen_like(ConfigReader& config, Index default_head_dim);

/// The ending of a tensor that old checkpoints store.
inline constexpr std::string_view rope_buffer = "rotary_emb.inv_freq";

/// Empty if there is no such list.
std::vector<JsonView> one_for_each_layer(const JsonView& list, const DecoderConfig& model);

/// Gives `window` to the layers that slide: those that `layer_types` marks, or else those that `slides` picks. If there
/// are any and the window is 0, throws an Error that says what a window `needs`.
void read_windows(ConfigReader& config, DecoderConfig& model, Index window, std::string_view needs,
                  const std::function<bool(Index layer)>& slides);

/// Gives every layer the `sliding_window`, if there is one. 0 is a default of none.
void read_one_window(ConfigReader& config, DecoderConfig& model, Index fallback);
/// Gives `other` to the layers that `layer_types` calls `name`, or in its absence `usual_type`. Those that slide get
/// `window`.
void read_mixers(ConfigReader& config, DecoderConfig& model, Mixer other, std::string_view name, Index window,
                 const std::function<std::string_view(Index layer)>& usual_type);
/// How many there are, how many a token takes, and their size.
ExpertConfig read_experts(ConfigReader& config, Index count, Index slots, Index mlp_size);
/// 0 unless the config asks for that loss.
double read_balance_weight(ConfigReader& config);

Index read_kv_heads(ConfigReader& config, const char* key, Index fallback, Index heads);
Index read_head_dim(ConfigReader& config, const char* key, Index fallback);
ops::Activation read_activation(ConfigReader& config, const char* key, const char* fallback);
double inverse_root(Index n);

} // namespace vernier
