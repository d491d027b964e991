#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"
#include "engine/ops/layout.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

/// q, k and v are one projection, and so are the MLP's gate and its input.
Tensor phi3_body(Decoder& decoder) {
    const DecoderConfig& config = decoder.config();
    const auto attention = [&](Tensor x, const LayerConfig& layer) {
        const ModuleScope scope = decoder.module("self_attn");
        const Index queries = checked_product(config.heads, layer.head_dim);
        const Index keys = layer.kv_heads * layer.head_dim;
        const Tensors qkv = ops::split(decoder.linear("qkv_proj", x, queries + 2 * keys), {queries, keys, keys});
        return decoder.dropout(attend_projected(decoder, x, qkv, layer, {}), decoder.dropout_rates().residual);
    };
    const auto mlp = [&](Tensor x, const LayerConfig& layer) {
        const ModuleScope scope = decoder.module("mlp");
        const Tensors halves =
            ops::split(decoder.linear("gate_up_proj", x, 2 * layer.mlp_size), {layer.mlp_size, layer.mlp_size});
        const Tensor y =
            decoder.linear("down_proj", ops::gate(halves[0], halves[1], config.activation), config.hidden_size);
        return decoder.dropout(y, decoder.dropout_rates().residual);
    };
    return pre_norm_transformer(decoder, attention, mlp);
}

DecoderConfig read_phi3(ConfigReader& config) {
    DecoderConfig model = read_with_one_rope(config,
                                             {.vocabulary_size = 32064,
                                              .mlp_size = 8192,
                                              .kv_heads = 0,
                                              .head_dim = 0,
                                              .context_length = 4096,
                                              .hidden_size = 3072,
                                              .padding_id = 32000,
                                              .epsilon = 1e-5},
                                             {.rotates_part = true, .original_length = 4096, .yarn_is_longrope = true});
    read_one_window(config, model, 0);
    model.dropout.residual = config.fraction("resid_pdrop", 0);
    model.body = phi3_body;
    return model;
}

Json phi3_from_gguf(GgufKeys& keys) {
    Json config = sizes_from_gguf(keys, true);
    const Index window = keys.size("attention.sliding_window", 0, 0);
    config.update({{"pad_token_id", nullptr},
                   {"rope_theta", keys.positive("rope.freq_base", 1e4)},
                   {"original_max_position_embeddings",
                    keys.size("rope.scaling.original_context_length", keys.size("context_length"))},
                   {"sliding_window", window > 0 ? Json(window) : Json()}});
    if (!keys.divisors(short_divisors).empty()) {
        config["rope_parameters"] = {{"rope_type", "longrope"},
                                     {"short_factor", keys.divisors(short_divisors)},
                                     {"long_factor", keys.divisors(long_divisors)},
                                     {"attention_factor", keys.positive("rope.scaling.attn_factor", 1)}};
    }
    return config;
}

Json phi3_for_gguf(const DecoderConfig& model, ConfigReader& /*config*/) {
    const RotaryPositions& rotary = model.rotaries.front();
    Json keys = sizes_without_windows(model);
    keys.update({{"rope.freq_base", rotary.theta}, {"attention.sliding_window", 0}});
    if (rotary.type == "longrope") {
        RotaryPositions stretched = rotary;
        stretched.frequencies = rotary.long_frequencies.empty() ? rotary.frequencies : rotary.long_frequencies;
        keys.update({{short_divisors, divisors_of(rotary)},
                     {long_divisors, divisors_of(stretched)},
                     {"rope.scaling.original_context_length", rotary.original_length},
                     {"rope.scaling.attn_factor", rotary.magnitude}});
    }
    return keys;
}

} // namespace

extern const Architecture phi3{
    .name = "phi3",
    .transformers_class = "Phi3ForCausalLM",
    .read = read_phi3,
    .buffers = {rope_buffer},
    .gguf = {"phi3", phi3_from_gguf, phi3_for_gguf,
             llama_like_modules({{"self_attn.qkv_proj", "attn_qkv"}, {"mlp.gate_up_proj", "ffn_up"}})}};

} // namespace vernier::architectures
