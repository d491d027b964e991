#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

DecoderConfig read_qwen3_moe(ConfigReader& config) {
    DecoderConfig model = read_with_one_rope(config, {.vocabulary_size = 151936,
                                                      .mlp_size = 6144,
                                                      .kv_heads = 4,
                                                      .head_dim = 0,
                                                      .context_length = 32768,
                                                      .hidden_size = 2048,
                                                      .layers = 24});
    if (config.flag("use_sliding_window", false)) {
        read_one_window(config, model, 4096);
    }
    model.experts = read_experts(config, 128, 8, 768);
    model.experts.routing.normalizes = config.flag("norm_topk_prob", false);
    model.experts.balance_weight = read_balance_weight(config);
    const Index step = config.size("decoder_sparse_step", 1);
    const std::vector<Index> dense =
        config["mlp_only_layers"] ? config["mlp_only_layers"].integers() : std::vector<Index>{};
    for (Index i = 0; i < std::ssize(model.layers); ++i) {
        model.layers[i].has_experts = (i + 1) % step == 0 && std::ranges::count(dense, i) == 0;
    }
    model.body = [bias = config.flag("attention_bias", false)](Decoder& decoder) {
        return pre_norm_transformer(decoder, {.qkv_bias = bias, .out_bias = bias, .qk_norm = 0});
    };
    return model;
}

Json qwen3_moe_from_gguf(GgufKeys& keys) {
    Json config = experts_from_gguf(keys);
    config.update(llama_like_from_gguf(keys));
    return config;
}

} // namespace

extern const Architecture qwen3_moe{
    .name = "qwen3_moe",
    .transformers_class = "Qwen3MoeForCausalLM",
    .read = read_qwen3_moe,
    .gguf = {"qwen3moe", qwen3_moe_from_gguf, llama_like_for_gguf, llama_like_modules()}};

} // namespace vernier::architectures
