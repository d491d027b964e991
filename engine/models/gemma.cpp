#include "engine/models/gemma.h"

#include "engine/models/llama_like.h"
#include "engine/models/rotary.h"

#include <charconv>
#include <cmath>

namespace vernier {
namespace {

constexpr const char* sliding = "sliding_attention";
constexpr const char* full = "full_attention";

constexpr PerLayerNames per_layer_names{
    .embedding = "embed_tokens_per_layer",
    .projection = "per_layer_model_projection",
    .projection_norm = "per_layer_projection_norm",
    .gate = "per_layer_input_gate",
    .out = "per_layer_projection",
    .out_norm = "post_per_layer_input_norm",
};

/// The defaults in which the generations differ.
struct Generation {
    Index vocabulary_size, context_length, layers, window;
};

/// What all generations have. Unless the layers' types are listed, every `period`th has full attention.
DecoderConfig read_common(ConfigReader& config, const Generation& defaults, Index period) {
    DecoderConfig model = read_llama_like(config, {.vocabulary_size = defaults.vocabulary_size,
                                                   .mlp_size = 9216,
                                                   .kv_heads = 4,
                                                   .head_dim = 256,
                                                   .context_length = defaults.context_length,
                                                   .hidden_size = 2304,
                                                   .layers = defaults.layers,
                                                   .heads = 8,
                                                   .activation_key = "hidden_activation",
                                                   .activation = "gelu_pytorch_tanh",
                                                   .pads = true});
    model.names.attention_out_norm = "post_attention_layernorm";
    model.names.mlp_norm = "pre_feedforward_layernorm";
    model.names.mlp_out_norm = "post_feedforward_layernorm";
    model.embedding_scale = std::sqrt(model.hidden_size);
    model.qkv_bias = model.attention_out_bias = config.flag("attention_bias", false);
    const Index window = config.is_null("sliding_window") ? 0 : config.size("sliding_window", defaults.window);
    read_windows(config, model, window, "a sliding_window", [&](Index layer) { return (layer + 1) % period != 0; });
    return model;
}

/// 0 for none, which is what null means.
double read_softcap(ConfigReader& config, const char* key, double fallback = 0) {
    return config[key] || (fallback > 0 && !config.is_null(key)) ? config.positive(key, fallback) : 0;
}

DecoderConfig read_gemma2_or_3(ConfigReader& config, const Generation& defaults, Index period) {
    if (config["use_bidirectional_attention"].boolean_or(false)) {
        throw config["use_bidirectional_attention"].error("only causal attention is supported");
    }
    if (config["per_layer_config"] && !config["per_layer_config"].members().empty()) {
        throw config["per_layer_config"].error("this is supported only in Gemma 4");
    }
    DecoderConfig model = read_common(config, defaults, period);
    model.norm_offset = 1;
    const double scale = 1 / std::sqrt(config.positive("query_pre_attn_scalar", 256));
    for (LayerConfig& layer : model.layers) {
        layer.scale = scale;
    }
    return model;
}

/// The last of the first `count` layers that slides, or that does not.
std::optional<Index> last_of_type(const DecoderConfig& model, bool slides, Index count) {
    for (Index i = count - 1; i >= 0; --i) {
        if ((model.layers[i].window > 0) == slides) {
            return i;
        }
    }
    return std::nullopt;
}

/// Reads the RoPE of one type of layer, if the model has any of it.
void read_rope(ConfigReader& config, DecoderConfig& model, bool slides, const JsonView& rope,
               const RotaryDefaults& defaults) {
    const std::optional<Index> example = last_of_type(model, slides, std::ssize(model.layers));
    if (!example) {
        return;
    }
    for (LayerConfig& layer : model.layers) {
        if ((layer.window > 0) == slides) {
            layer.rotary = std::ssize(model.rotaries);
        }
    }
    model.rotaries.push_back(read_rotary_positions(config,
                                                   config.within(rope, fmt::format("{}.", slides ? sliding : full)),
                                                   defaults, model.layers[*example].head_dim, model.context_length));
}

JsonView ropes_by_type(const ConfigReader& config) {
    JsonView ropes = config["rope_parameters"];
    if (ropes) {
        require_known_keys(ropes, {sliding, full});
    }
    return ropes;
}

void read_gemma3_ropes(ConfigReader& config, DecoderConfig& model) {
    const JsonView ropes = ropes_by_type(config);
    const JsonView scaling = config["rope_scaling"];
    const bool is_scaled = scaling.is_filled();
    if (is_scaled && ropes[full]) {
        throw scaling.error("rope_parameters describes the same layers; keep one of the two");
    }
    if (scaling["type"] && !scaling["rope_type"]) {
        throw scaling["type"].error("transformers would leave Gemma 3's RoPE unscaled; spell it rope_type");
    }
    read_rope(config, model, true, ropes[sliding], {"rope_local_base_freq", 1e4});
    read_rope(config, model, false, is_scaled ? scaling : ropes[full], {"rope_theta", 1e6});
}

void read_gemma4_ropes(ConfigReader& config, DecoderConfig& model) {
    for (const char* key : {"rope_theta", "rope_scaling", "rope_local_base_freq"}) {
        if (config[key].is_filled()) {
            throw config[key].error("Gemma 4 takes its RoPE from rope_parameters alone");
        }
    }
    // The defaults come whole or not at all.
    const JsonView ropes = ropes_by_type(config);
    const RotaryDefaults none{nullptr, std::nullopt};
    read_rope(config, model, true, ropes[sliding], ropes ? none : RotaryDefaults{nullptr, 1e4});
    read_rope(config, model, false, ropes[full], ropes ? none : RotaryDefaults{nullptr, 1e6, "proportional", 0.25});
}

/// The heads of the layers with full attention, as published checkpoints spell them.
void read_global_heads(ConfigReader& config, DecoderConfig& model, bool values_are_keys) {
    const Index head_dim = read_head_dim(config, "global_head_dim", 512);
    const Index usual = model.layers[0].kv_heads;
    const Index kv_heads =
        values_are_keys ? read_kv_heads(config, "num_global_key_value_heads", usual, model.heads) : usual;
    for (LayerConfig& layer : model.layers) {
        if (layer.window == 0) {
            layer.head_dim = head_dim;
            layer.kv_heads = kv_heads;
        }
    }
}

/// The same as transformers saves them: overrides, by the layer's number.
void read_heads_by_layer(ConfigReader& config, DecoderConfig& model) {
    const JsonView overrides = config["per_layer_config"];
    const Index layers = std::ssize(model.layers);
    for (const auto& [key, entry] : overrides.members()) {
        Index index = -1;
        if (std::from_chars(key.begin(), key.end(), index).ptr != key.end() || index < 0 || index >= layers) {
            throw entry.error(fmt::format("the key must be a layer's number, from 0 to {}", layers - 1));
        }
        require_known_keys(entry, {"head_dim", "num_key_value_heads"});
        ConfigReader reader = config.within(entry, fmt::format("layers.{}.", index));
        LayerConfig& layer = model.layers[index];
        layer.head_dim = read_head_dim(reader, "head_dim", layer.head_dim);
        layer.kv_heads = read_kv_heads(reader, "num_key_value_heads", layer.kv_heads, model.heads);
    }
    for (Index i = 0; i < layers; ++i) {
        const LayerConfig& layer = model.layers[i];
        const Index other = last_of_type(model, layer.window > 0, i).value_or(i);
        if (layer.head_dim != model.layers[other].head_dim || layer.kv_heads != model.layers[other].kv_heads) {
            throw overrides.error(
                fmt::format("layers {} and {} are of one type, so their heads must be alike", other, i));
        }
    }
}

/// The last layers read the keys and values of the last one of their type that has its own.
void read_shared_kv(ConfigReader& config, DecoderConfig& model) {
    const Index layers = std::ssize(model.layers);
    const Index first = layers - config.size("num_kv_shared_layers", 0, 0, layers - 1);
    const bool doubles_mlp = config.flag("use_double_wide_mlp", false);
    for (Index i = first; i < layers; ++i) {
        LayerConfig& layer = model.layers[i];
        layer.mlp_size *= doubles_mlp ? 2 : 1;
        layer.kv_source = last_of_type(model, layer.window > 0, first);
        if (!layer.kv_source) {
            throw config["num_kv_shared_layers"].error(
                fmt::format("layer {} has {}, but none of the first {} layers has such keys and values to share", i,
                            layer.window > 0 ? sliding : full, first));
        }
    }
}

PerLayerInputs read_per_layer_inputs(ConfigReader& config, Index vocabulary_size) {
    const Index width =
        config.is_null("hidden_size_per_layer_input") ? 0 : config.size("hidden_size_per_layer_input", 256, 0);
    if (width == 0) {
        return {};
    }
    const Index rows = config.size("vocab_size_per_layer_input", 262144);
    if (rows < vocabulary_size) {
        throw config["vocab_size_per_layer_input"].error(
            fmt::format("{} rows leave some of the {} tokens without an embedding", rows, vocabulary_size));
    }
    return {rows, width};
}

} // namespace

DecoderConfig read_gemma2(ConfigReader& config) {
    DecoderConfig model = read_gemma2_or_3(config, {256000, 8192, 26, 4096}, 2);
    model.rotaries = {read_rotary_positions(config, model.layers[0].head_dim, model.context_length)};
    model.attention_softcap = read_softcap(config, "attn_logit_softcapping", 50);
    model.logit_softcap = read_softcap(config, "final_logit_softcapping", 30);
    return model;
}

DecoderConfig read_gemma3(ConfigReader& config) {
    const Index period = config["layer_types"] ? 1 : config.size("sliding_window_pattern", 6);
    DecoderConfig model = read_gemma2_or_3(config, {262208, 131072, 26, 4096}, period);
    model.names.q_norm = "q_norm";
    model.names.k_norm = "k_norm";
    read_gemma3_ropes(config, model);
    return model;
}

DecoderConfig read_gemma3_text(ConfigReader& config) {
    DecoderConfig model = read_gemma3(config);
    model.logit_softcap = read_softcap(config, "final_logit_softcapping");
    return model;
}

DecoderConfig read_gemma4_text(ConfigReader& config) {
    if (config["enable_moe_block"].boolean_or(false)) {
        throw config["enable_moe_block"].error("mixture-of-experts models are not supported");
    }
    if (config["use_bidirectional_attention"].text_or("vision") != "vision") {
        throw config["use_bidirectional_attention"].error("only causal attention is supported");
    }
    DecoderConfig model = read_common(config, {262144, 131072, 30, 512}, 6);
    model.layers.back().window = 0; // transformers makes it so, whatever its type.
    model.names.q_norm = "q_norm";
    model.names.k_norm = "k_norm";
    model.names.v_norm = "v_norm";
    model.names.layer_scalar = "layer_scalar";
    model.names.per_layer = per_layer_names;
    const bool values_are_keys = config.flag("attention_k_eq_v", false);
    for (LayerConfig& layer : model.layers) {
        layer.scale = 1;
        layer.values_are_keys = values_are_keys && layer.window == 0;
    }
    if (config["per_layer_config"]) {
        read_heads_by_layer(config, model);
    } else if (!config.is_null("per_layer_config")) {
        read_global_heads(config, model, values_are_keys);
    }
    read_gemma4_ropes(config, model);
    read_shared_kv(config, model);
    model.per_layer = read_per_layer_inputs(config, model.vocabulary_size);
    model.logit_softcap = read_softcap(config, "final_logit_softcapping");
    return model;
}

} // namespace vernier
