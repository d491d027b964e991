#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

DecoderConfig read_smollm3(ConfigReader& config) {
    DecoderConfig model = read_with_one_rope(config,
                                             {.vocabulary_size = 128256,
                                              .mlp_size = 11008,
                                              .kv_heads = 4,
                                              .head_dim = 0,
                                              .context_length = 32768,
                                              .hidden_size = 2048,
                                              .layers = 36,
                                              .heads = 16,
                                              .padding_id = 128004},
                                             {.theta = 2e6});
    // In spite of its name, the list has ones for the layers that do have RoPE.
    const std::vector<JsonView> listed = one_for_each_layer(config["no_rope_layers"], model);
    const Index interval = listed.empty() ? config.size("no_rope_layer_interval", 4) : 0;
    for (Index i = 0; i < std::ssize(model.layers); ++i) {
        model.layers[i].rotary = (listed.empty() ? (i + 1) % interval : listed[i].integer(0, 1)) != 0 ? 0 : -1;
    }
    const Index window =
        config.flag("use_sliding_window", false) && config["sliding_window"] ? config.size("sliding_window", 0) : 0;
    read_windows(config, model, window, "use_sliding_window and a sliding_window",
                 [&](Index layer) { return window > 0 && model.layers[layer].rotary < 0; });
    model.body = [bias = config.flag("attention_bias", false),
                  mlp_bias = config.flag("mlp_bias", false)](Decoder& decoder) {
        return pre_norm_transformer(decoder, {.qkv_bias = bias, .out_bias = bias}, mlp_bias);
    };
    return model;
}

Json smollm3_from_gguf(GgufKeys& keys) {
    Json config = llama_like_from_gguf(keys);
    config["pad_token_id"] = nullptr; // The family's own may lie outside this vocabulary.
    return config;
}

} // namespace

extern const Architecture smollm3{
    .name = "smollm3",
    .transformers_class = "SmolLM3ForCausalLM",
    .read = read_smollm3,
    .ties_head = true,
    .gguf = {"smollm3", smollm3_from_gguf, llama_like_for_gguf, llama_like_modules(), true}};

} // namespace vernier::architectures
