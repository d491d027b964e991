#include "engine/models/architecture.h"
#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

DecoderConfig read_qwen2(ConfigReader& config) {
    DecoderConfig model = read_qwen_like(config, 0);
    model.body = [](Decoder& decoder) { return pre_norm_transformer(decoder, {.qkv_bias = true}); };
    return model;
}

} // namespace

extern const Architecture qwen2{.name = "qwen2",
                                .transformers_class = "Qwen2ForCausalLM",
                                .read = read_qwen2,
                                .buffers = {rope_buffer},
                                .gguf = {"qwen2", llama_like_from_gguf, llama_like_for_gguf, llama_like_modules()}};

} // namespace vernier::architectures
