#include "engine/models/architecture.h"
#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

DecoderConfig read_qwen3(ConfigReader& config) {
    DecoderConfig model = read_qwen_like(config, 128);
    const bool bias = config.flag("attention_bias", false);
    model.body = [=](Decoder& decoder) {
        return pre_norm_transformer(decoder, {.qkv_bias = bias, .out_bias = bias, .qk_norm = 0});
    };
    return model;
}

} // namespace

extern const Architecture qwen3{.name = "qwen3",
                                .transformers_class = "Qwen3ForCausalLM",
                                .read = read_qwen3,
                                .buffers = {rope_buffer},
                                .gguf = {"qwen3", llama_like_from_gguf, llama_like_for_gguf, llama_like_modules()}};

} // namespace vernier::architectures
