#include "engine/models/architectures/gemma_like.h"
#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"
#include "engine/ops/add.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

/// Its norms follow the branches, and those of q and k are over all heads together.
Tensor olmo_body(Decoder& decoder, bool bias) {
    const auto attention = [&](Tensor x, const LayerConfig& layer) {
        const ModuleScope scope = decoder.module("self_attn");
        const auto project = [&](std::string_view name, Index heads) {
            return decoder.linear(name, x, checked_product(heads, layer.head_dim), bias);
        };
        const Tensors qkv{project("q_proj", decoder.config().heads), project("k_proj", layer.kv_heads),
                          project("v_proj", layer.kv_heads)};
        return attend_projected(decoder, x,
                                {decoder.rms_norm("q_norm", qkv[0]), decoder.rms_norm("k_norm", qkv[1]), qkv[2]}, layer,
                                {.out_bias = bias});
    };
    const auto norm = [&](std::string_view name, Tensor x) { return decoder.rms_norm(name, x); };
    const auto layer = [&](Tensor x, Index index) {
        const LayerConfig& sizes = decoder.config().layers[index];
        x = ops::add(x, norm("post_attention_layernorm", attention(x, sizes)));
        return ops::add(x, norm("post_feedforward_layernorm", gated_mlp(decoder, x, sizes.mlp_size)));
    };
    return decoder.stack(decoder.embed_tokens(), "layers", layer, "norm", norm);
}

constexpr Index olmo_period = 4; ///< Of the layers with full attention, in OLMo 3.

DecoderConfig read_olmo_like(ConfigReader& config) {
    DecoderConfig model = read_llama_like(config, {.vocabulary_size = 50304,
                                                   .mlp_size = 11008,
                                                   .kv_heads = 0,
                                                   .head_dim = 0,
                                                   .context_length = 2048,
                                                   .padding_id = 1,
                                                   .epsilon = 1e-5});
    model.body = [bias = config.flag("attention_bias", false)](Decoder& decoder) { return olmo_body(decoder, bias); };
    return model;
}

DecoderConfig read_olmo2(ConfigReader& config) {
    DecoderConfig model = read_olmo_like(config);
    model.rotaries = {read_rotary_positions(config, model.layers[0].head_dim, model.context_length)};
    return model;
}

/// As in transformers, the older keys are only for the layers with full attention.
DecoderConfig read_olmo3(ConfigReader& config) {
    DecoderConfig model = read_olmo_like(config);
    read_windows(config, model, config.is_null("sliding_window") ? 0 : config.size("sliding_window", 4096),
                 "a sliding_window", [](Index layer) { return (layer + 1) % olmo_period != 0; });
    const JsonView ropes = ropes_by_type(config);
    read_rope_of_type(config, model, true, ropes[sliding_type], {nullptr, 5e5});
    read_rope_of_type(config, model, false,
                      config["rope_scaling"].is_filled() ? config["rope_scaling"] : ropes[full_type], {.theta = 5e5});
    return model;
}

/// llama.cpp has both as one architecture.
Json olmo_from_gguf(GgufKeys& keys) {
    if (keys.size("attention.sliding_window", 0, 0) == 0) {
        return llama_like_from_gguf(keys);
    }
    Json config = gemma_from_gguf(keys, olmo_period);
    const Json full = rope_from_gguf(keys);
    const Json sliding{{"rope_type", "default"},
                       {"rope_theta", keys.positive("rope.freq_base_swa", full["rope_theta"].get<double>())}};
    config.update({{"model_type", "olmo3"}, {"rope_parameters", {{full_type, full}, {sliding_type, sliding}}}});
    return config;
}

GgufDialect olmo_in_gguf() {
    return {"olmo2", olmo_from_gguf,
            [](const DecoderConfig& model, ConfigReader& /*config*/) { return gemma_for_gguf(model, olmo_period); },
            gemma_modules()};
}

} // namespace

extern const Architecture olmo2{
    .name = "olmo2", .transformers_class = "Olmo2ForCausalLM", .read = read_olmo2, .gguf = olmo_in_gguf()};
extern const Architecture olmo3{
    .name = "olmo3", .transformers_class = "Olmo3ForCausalLM", .read = read_olmo3, .gguf = olmo_in_gguf()};

} // namespace vernier::architectures
