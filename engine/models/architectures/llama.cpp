#include "engine/models/architecture.h"
#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

DecoderConfig read_llama(ConfigReader& config) {
    DecoderConfig model = read_with_one_rope(
        config, {.vocabulary_size = 32000, .mlp_size = 11008, .kv_heads = 0, .head_dim = 0, .context_length = 2048});
    const bool bias = config.flag("attention_bias", false);
    const bool mlp_bias = config.flag("mlp_bias", false);
    model.body = [=](Decoder& decoder) {
        return pre_norm_transformer(decoder, {.qkv_bias = bias, .out_bias = bias}, mlp_bias);
    };
    return model;
}

Json llama_for_gguf(const DecoderConfig& model, ConfigReader& /*config*/) {
    Json keys = sizes_for_gguf(model);
    keys.update(rope_for_gguf(model.rotaries.front(), true));
    return keys;
}

} // namespace

extern const Architecture llama{.name = "llama",
                                .transformers_class = "LlamaForCausalLM",
                                .read = read_llama,
                                .buffers = {rope_buffer},
                                .gguf = {.name = "llama",
                                         .read = biased_llama_from_gguf,
                                         .write = llama_for_gguf,
                                         .modules = llama_like_modules(),
                                         .pairs_neighbours = true}};

} // namespace vernier::architectures
