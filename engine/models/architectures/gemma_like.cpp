#include "engine/models/architectures/gemma_like.h"

#include "engine/models/architectures/llama_like.h"
#include "engine/models/architectures/rotary.h"
#include "engine/models/gguf/keys.h"

#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

namespace vernier {

DecoderConfig read_gemma_like(ConfigReader& config, const GemmaDefaults& defaults, Index period) {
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
                                                   .padding_id = 0});
    const Index window = config.is_null("sliding_window") ? 0 : config.size("sliding_window", defaults.window);
    read_windows(config, model, window, "a sliding_window", [&](Index layer) { return (layer + 1) % period != 0; });
    return model;
}

double read_softcap(ConfigReader& config, const char* key, double fallback) {
    return config[key] || (fallback > 0 && !config.is_null(key)) ? config.positive(key, fallback) : 0;
}

DecoderConfig read_gemma2_or_3(ConfigReader& config, const GemmaDefaults& defaults, Index period) {
    if (config["use_bidirectional_attention"].boolean_or(false)) {
        throw config["use_bidirectional_attention"].error("only causal attention is supported");
    }
    if (config["per_layer_config"] && !config["per_layer_config"].members().empty()) {
        throw config["per_layer_config"].error("this is supported only in Gemma 4");
    }
    DecoderConfig model = read_gemma_like(config, defaults, period);
    const double scale = 1 / std::sqrt(config.positive("query_pre_attn_scalar", 256));
    for (LayerConfig& layer : model.layers) {
        layer.scale = scale;
    }
    return model;
}

std::optional<Index> last_of_type(const DecoderConfig& model, bool slides, Index count) {
    for (Index i = count - 1; i >= 0; --i) {
        if ((model.layers[i].window > 0) == slides) {
            return i;
        }
    }
    return std::nullopt;
}

void read_rope_of_type(ConfigReader& config, DecoderConfig& model, bool slides, const JsonView& rope,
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
    model.rotaries.push_back(
        read_rotary_positions(config, config.within(rope, fmt::format("{}.", slides ? sliding_type : full_type)),
                              defaults, model.layers[*example].head_dim, model.context_length));
}

JsonView ropes_by_type(const ConfigReader& config) {
    JsonView ropes = config["rope_parameters"];
    if (ropes) {
        require_known_keys(ropes, {sliding_type, full_type});
    }
    return ropes;
}

Tensor gemma_body(Decoder& decoder, const AttentionStyle& attention) {
    constexpr double offset = 1;
    const auto layer = [&](Tensor x, Index index) {
        const LayerConfig& sizes = decoder.config().layers[index];
        return sandwich_layer(decoder, x, sizes.mlp_size, offset,
                              [&](Tensor y) { return self_attention(decoder, y, sizes, attention); });
    };
    return decoder.stack(decoder.embed_tokens(std::sqrt(decoder.config().hidden_size)), "layers", layer, "norm",
                         [&](std::string_view name, Tensor x) { return decoder.rms_norm(name, x, offset); });
}

Json gemma_from_gguf(GgufKeys& keys, Index period) {
    Json config = sizes_from_gguf(keys);
    const Index window = keys.size("attention.sliding_window", 0, 0);
    const JsonView pattern = keys["attention.sliding_window_pattern"];
    const Index layers = keys.size("block_count");
    const std::vector<JsonView> listed = pattern.is_array() ? pattern.items() : std::vector<JsonView>{};
    if (pattern.is_array() && std::ssize(listed) != layers) {
        throw pattern.unexpected("one for each layer");
    }
    period = pattern && !pattern.is_array() ? pattern.integer(1) : period;
    for (Index i = 0; i < layers; ++i) {
        const bool slides = listed.empty() ? (i + 1) % period != 0 : listed[i].boolean();
        config["layer_types"].push_back(slides && window > 0 ? sliding_type : full_type);
    }
    const JsonView cap = keys["final_logit_softcapping"];
    config["final_logit_softcapping"] = cap && cap.number() != 0 ? cap.raw() : Json();
    config["sliding_window"] = window > 0 ? Json(window) : Json();
    return config;
}

Index query_scalar_in_gguf(const Json& config, Index layers_of_27b) {
    return config["num_hidden_layers"] == layers_of_27b
               ? config["hidden_size"].get<Index>() / config["num_attention_heads"].get<Index>()
               : config["head_dim"].get<Index>();
}

Json gemma_for_gguf(const DecoderConfig& model, Index period) {
    Json keys = sizes_for_gguf(model);
    const Index layers = std::ssize(model.layers);
    if (const std::optional<Index> full = last_of_type(model, false, layers)) {
        keys.update(rope_for_gguf(model.rotaries[model.layers[*full].rotary], false));
    }
    if (const std::optional<Index> sliding = last_of_type(model, true, layers)) {
        keys["attention.sliding_window"] = model.layers[*sliding].window;
        keys["rope.freq_base_swa"] = model.rotaries[model.layers[*sliding].rotary].theta;
        const Index first_full = std::ranges::find(model.layers, 0, &LayerConfig::window) - model.layers.begin();
        if (first_full != std::min(period - 1, layers)) {
            keys["attention.sliding_window_pattern"] = first_full + 1;
        }
    }
    if (model.logit_softcap > 0) {
        keys["final_logit_softcapping"] = model.logit_softcap;
    }
    return keys;
}

GgufDialect::Modules gemma_modules(GgufDialect::Modules others) {
    others.merge(GgufDialect::Modules{{"post_attention_layernorm", "post_attention_norm"},
                                      {"pre_feedforward_layernorm", "ffn_norm"},
                                      {"post_feedforward_layernorm", "post_ffw_norm"}});
    return llama_like_modules(std::move(others));
}

} // namespace vernier
