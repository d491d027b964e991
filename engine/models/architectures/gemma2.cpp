#include "engine/models/architecture.h"
#include "engine/models/architectures/gemma_like.h"
#include "engine/models/gguf/keys.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

DecoderConfig read_gemma2(ConfigReader& config) {
    DecoderConfig model = read_gemma2_or_3(config, {256000, 8192, 26, 4096}, 2);
    model.rotaries = {read_rotary_positions(config, model.layers[0].head_dim, model.context_length)};
    const bool bias = config.flag("attention_bias", false);
    const double softcap = read_softcap(config, "attn_logit_softcapping", 50);
    model.logit_softcap = read_softcap(config, "final_logit_softcapping", 30);
    model.body = [=](Decoder& decoder) {
        return gemma_body(decoder, {.qkv_bias = bias, .out_bias = bias, .softcap = softcap});
    };
    return model;
}

/// llama.cpp always ties the head, and always caps.
Json gemma2_from_gguf(GgufKeys& keys) {
    Json config = gemma_from_gguf(keys, 2);
    config.update({{"rope_parameters", rope_from_gguf(keys)},
                   {"query_pre_attn_scalar", query_scalar_in_gguf(config, 46)},
                   {"attn_logit_softcapping", keys.positive("attn_logit_softcapping", 50)},
                   {"final_logit_softcapping", keys.positive("final_logit_softcapping", 30)},
                   {"tie_word_embeddings", true}});
    return config;
}

Json gemma2_for_gguf(const DecoderConfig& model, ConfigReader& config) {
    Json keys = gemma_for_gguf(model, 2);
    keys.erase("rope.freq_base_swa");
    keys["attn_logit_softcapping"] = read_softcap(config, "attn_logit_softcapping", 50);
    return keys;
}

} // namespace

extern const Architecture gemma2{
    .name = "gemma2",
    .transformers_class = "Gemma2ForCausalLM",
    .read = read_gemma2,
    .buffers = {rope_buffer},
    .ties_head = true,
    .gguf = {.name = "gemma2", .read = gemma2_from_gguf, .write = gemma2_for_gguf, .modules = gemma_modules()}};

} // namespace vernier::architectures
