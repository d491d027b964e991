#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

/// Each as the config and as GGUF call it.
constexpr std::array<std::pair<const char*, const char*>, 4> granite_multipliers{
    {{"embedding_multiplier", "embedding_scale"},
     {"residual_multiplier", "residual_scale"},
     {"attention_multiplier", "attention.scale"},
     {"logits_scaling", "logit_scale"}}};

DecoderConfig read_granite(ConfigReader& config) {
    DecoderConfig model = read_with_one_rope(
        config, {.vocabulary_size = 32000, .mlp_size = 11008, .kv_heads = 0, .head_dim = 0, .context_length = 2048});
    const double scale = config.positive("attention_multiplier", 1);
    std::ranges::for_each(model.layers, [&](LayerConfig& layer) { layer.scale = scale; });
    model.logit_scale = 1 / config.positive("logits_scaling", 1);
    const PreNormStyle style{.embedding_scale = config.positive("embedding_multiplier", 1),
                             .branch_scale = config.positive("residual_multiplier", 1)};
    model.body = [=, bias = config.flag("attention_bias", false),
                  mlp_bias = config.flag("mlp_bias", false)](Decoder& decoder) {
        return pre_norm_transformer(decoder, {.qkv_bias = bias, .out_bias = bias}, mlp_bias, style);
    };
    return model;
}

Json granite_from_gguf(GgufKeys& keys) {
    if (!keys["rope.scaling.finetuned"].boolean_or(true)) {
        throw keys["rope.scaling.finetuned"].error("that is a Granite without RoPE, which is not supported");
    }
    Json config = biased_llama_from_gguf(keys);
    for (const auto& [ours, theirs] : granite_multipliers) {
        config[ours] = keys.positive(theirs);
    }
    return config;
}

Json granite_for_gguf(const DecoderConfig& model, ConfigReader& config) {
    Json keys = llama_like_for_gguf(model, config);
    for (const auto& [ours, theirs] : granite_multipliers) {
        keys[theirs] = config.positive(ours, 1);
    }
    return keys;
}

} // namespace

extern const Architecture granite{.name = "granite",
                                  .transformers_class = "GraniteForCausalLM",
                                  .read = read_granite,
                                  .gguf = {"granite", granite_from_gguf, granite_for_gguf, llama_like_modules(), true}};

} // namespace vernier::architectures
