#include "engine/models/architectures/gemma_like.h"

#include "engine/models/architectures/llama_like.h"
#include "engine/models/architectures/rotary.h"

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
                                                   .pads = true});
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

} // namespace vernier
