#include "engine/models/architectures/gemma_like.h"
#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"
#include "engine/ops/add.h"
#include "engine/ops/layout.h"
#include "engine/ops/term.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

struct Lfm {
    AttentionStyle attention{.qk_norm = 0, .q_norm = "q_layernorm", .k_norm = "k_layernorm", .out = "out_proj"};
    bool convolution_bias = false;
    bool gates_heads = false;
    bool norms_branches = false; ///< After them as well as before.
};

/// C convolve(B x), where all three are projections.
Tensor gated_convolution(Decoder& decoder, Tensor x, bool bias) {
    const ModuleScope scope = decoder.module("conv");
    const Index width = decoder.config().hidden_size;
    const Tensors bcx = ops::split(decoder.linear("in_proj", x, 3 * width, bias), {width, width, width});
    const Tensor mixed = decoder.convolve("conv", ops::multiply(bcx[0], bcx[2]), bias);
    return decoder.linear("out_proj", ops::multiply(bcx[1], mixed), width, bias);
}

Tensor lfm_feed_forward(Decoder& decoder, Tensor x, const LayerConfig& layer) {
    const ModuleScope scope = decoder.module("feed_forward");
    if (layer.has_experts) {
        return mixture_of_experts(decoder, x);
    }
    const Tensor gate = decoder.linear("w1", x, layer.mlp_size);
    return decoder.linear("w2", ops::gate(gate, decoder.linear("w3", x, layer.mlp_size), ops::Activation::Silu),
                          decoder.config().hidden_size);
}

Tensor lfm_body(Decoder& decoder, Lfm lfm) {
    if (lfm.gates_heads) {
        lfm.attention.on_results = [&](Tensor heads, Tensor x) {
            return ops::sigmoid_gate(heads, split_heads(decoder.linear("g_proj", x, decoder.config().heads), 1));
        };
    }
    const auto norm = [&](std::string_view name, Tensor x) { return decoder.rms_norm(name, x); };
    const auto after = [&](std::string_view name, Tensor x) { return lfm.norms_branches ? norm(name, x) : x; };
    const auto layer = [&](Tensor x, Index index) {
        const LayerConfig& sizes = decoder.config().layers[index];
        const Tensor y = norm("operator_norm", x);
        x = ops::add(x, after("post_operator_norm", sizes.mixer == Mixer::Attention
                                                        ? self_attention(decoder, y, sizes, lfm.attention)
                                                        : gated_convolution(decoder, y, lfm.convolution_bias)));
        return ops::add(x, after("post_ffn_norm", lfm_feed_forward(decoder, norm("ffn_norm", x), sizes)));
    };
    return decoder.stack(decoder.embed_tokens(), "layers", layer, "embedding_norm", norm);
}

/// `sizes` need not have what all generations share.
DecoderConfig read_lfm_like(ConfigReader& config, LlamaLikeDefaults sizes, Index taps, Lfm lfm = {}) {
    constexpr Index most_taps = 64;
    sizes.context_length = 128000;
    sizes.epsilon_key = "norm_eps";
    sizes.epsilon = 1e-5;
    DecoderConfig model = read_llama_like(config, sizes);
    model.activation = ops::Activation::Silu;
    model.convolution_taps = config.size("conv_L_cache", taps, 2, most_taps);
    lfm.convolution_bias = config.flag("conv_bias", false);
    model.body = [lfm](Decoder& decoder) { return lfm_body(decoder, lfm); };
    return model;
}

DecoderConfig read_lfm2_like(ConfigReader& config, Index hidden_size, Index mlp_size) {
    DecoderConfig model = read_lfm_like(
        config,
        {.vocabulary_size = 65536, .mlp_size = mlp_size, .kv_heads = 8, .hidden_size = hidden_size, .padding_id = 0},
        3);
    model.rotaries = {read_rotary_positions(config, model.layers[0].head_dim, model.context_length, {.theta = 1e6})};
    model.dropout.attention = 0;
    const JsonView listed = config["full_attn_idxs"];
    read_mixers(config, model, Mixer::Convolution, "conv", 0, [&](Index layer) {
        return !listed || std::ranges::count(listed.integers(), layer) > 0 ? full_type : "conv";
    });
    return model;
}

DecoderConfig read_lfm2(ConfigReader& config) {
    DecoderConfig model = read_lfm2_like(config, 2560, 12288);
    Index size = config["block_ff_dim"] ? config.size("block_ff_dim", 0) : model.layers[0].mlp_size;
    if (config.flag("block_auto_adjust_ff_dim", true)) {
        size = 2 * size / 3;
        if (!config.is_null("block_ffn_dim_multiplier")) {
            const double scaled = config.positive("block_ffn_dim_multiplier", 1) * static_cast<double>(size);
            size = round_up(static_cast<Index>(std::min<double>(scaled, ConfigReader::largest_size)),
                            config.size("block_multiple_of", 256));
        }
    }
    std::ranges::for_each(model.layers, [&](LayerConfig& layer) { layer.mlp_size = std::max<Index>(size, 1); });
    return model;
}

DecoderConfig read_lfm2_moe(ConfigReader& config) {
    DecoderConfig model = read_lfm2_like(config, 2048, 7168);
    model.experts = read_experts(config, 32, 4, 1792);
    model.experts.routing = {model.experts.routing.slots, true, config.flag("norm_topk_prob", true), 1e-6,
                             config.positive("routed_scaling_factor", 1)};
    model.experts.has_bias = config.flag("use_expert_bias", true);
    for (Index i = config.size("num_dense_layers", 2, 0); i < std::ssize(model.layers); ++i) {
        model.layers[i].has_experts = true;
    }
    return model;
}

DecoderConfig read_lfm3(ConfigReader& config) {
    const bool bias = config.flag("attention_bias", false);
    DecoderConfig model = read_lfm_like(config,
                                        {.vocabulary_size = 128000,
                                         .mlp_size = 7680,
                                         .kv_heads = 4,
                                         .head_dim = 128,
                                         .hidden_size = 2048,
                                         .layers = 24,
                                         .heads = 16,
                                         .padding_id = 124893},
                                        7,
                                        {.attention = {.qkv_bias = bias, .out_bias = bias, .qk_norm = 0},
                                         .gates_heads = config.flag("use_attention_gate", true),
                                         .norms_branches = config.flag("use_sandwich_norm", true)});
    read_mixers(config, model, Mixer::Convolution, "conv",
                config.is_null("sliding_window") ? 0 : config.size("sliding_window", 256), [](Index layer) {
                    return layer % 4 == 2 ? full_type : (layer % 4 == 0 && layer > 0 ? sliding_type : "conv");
                });
    const JsonView ropes = ropes_by_type(config);
    read_rope_of_type(config, model, true, ropes[sliding_type], {nullptr, ropes ? 1e6 : 1e4});
    read_rope_of_type(config, model, false, ropes[full_type],
                      ropes ? RotaryDefaults{nullptr, 1e6} : RotaryDefaults{nullptr, 1e6, "proportional", 0.5});
    return model;
}

/// A layer with a convolution has no heads there.
Json lfm2_from_gguf(GgufKeys& keys) {
    Json config = llama_like_from_gguf(keys);
    for (Index i = 0; i < keys.size("block_count"); ++i) {
        config["layer_types"].push_back(keys.of_layer("attention.head_count_kv", i, {}, 0) > 0 ? full_type : "conv");
    }
    config.update({{"norm_eps", config["rms_norm_eps"]},
                   {"conv_L_cache", keys.size("shortconv.l_cache")},
                   {"block_auto_adjust_ff_dim", false}});
    config.erase("rms_norm_eps");
    return config;
}

Json lfm2_for_gguf(const DecoderConfig& model, ConfigReader& config) {
    Json keys = llama_like_for_gguf(model, config);
    keys.update({{"shortconv.l_cache", model.convolution_taps}, {"attention.head_count_kv", Json::array()}});
    for (const LayerConfig& layer : model.layers) {
        keys["attention.head_count_kv"].push_back(layer.mixer == Mixer::Attention ? layer.kv_heads : 0);
    }
    return keys;
}

constexpr Index sigmoid_gating = 2;

Json lfm2_moe_from_gguf(GgufKeys& keys) {
    Json config = experts_from_gguf(keys);
    config.update(lfm2_from_gguf(keys));
    if (keys.size("expert_gating_func") != sigmoid_gating) {
        throw keys["expert_gating_func"].unexpected("2, for a sigmoid");
    }
    config.update({{"num_dense_layers", keys.size("leading_dense_block_count", 0, 0)}});
    return config;
}

Json lfm2_moe_for_gguf(const DecoderConfig& model, ConfigReader& config) {
    Json keys = lfm2_for_gguf(model, config);
    keys.update({{"expert_gating_func", sigmoid_gating},
                 {"leading_dense_block_count", std::ranges::count(model.layers, false, &LayerConfig::has_experts)}});
    return keys;
}

GgufDialect::Modules lfm_modules() {
    return llama_like_modules({{"embedding_norm", "token_embd_norm"},
                               {"operator_norm", "attn_norm"},
                               {"ffn_norm", "ffn_norm"},
                               {"self_attn.out_proj", "attn_output"},
                               {"self_attn.q_layernorm", "attn_q_norm"},
                               {"self_attn.k_layernorm", "attn_k_norm"},
                               {"conv.in_proj", "shortconv.in_proj"},
                               {"conv.conv", "shortconv.conv"},
                               {"conv.out_proj", "shortconv.out_proj"},
                               {"feed_forward.w1", "ffn_gate"},
                               {"feed_forward.w3", "ffn_up"},
                               {"feed_forward.w2", "ffn_down"},
                               {"feed_forward.gate", "ffn_gate_inp"},
                               {"feed_forward.experts.gate_up_proj", "ffn_gate_up_exps"},
                               {"feed_forward.experts.down_proj", "ffn_down_exps"}});
}

} // namespace

extern const Architecture lfm2{.name = "lfm2",
                               .transformers_class = "Lfm2ForCausalLM",
                               .read = read_lfm2,
                               .ties_head = true,
                               .gguf = {"lfm2", lfm2_from_gguf, lfm2_for_gguf, lfm_modules()},
                               .tie_key = "tie_embedding"};

extern const Architecture lfm2_moe{.name = "lfm2_moe",
                                   .transformers_class = "Lfm2MoeForCausalLM",
                                   .read = read_lfm2_moe,
                                   .ties_head = true,
                                   .gguf = {.name = "lfm2moe",
                                            .read = lfm2_moe_from_gguf,
                                            .write = lfm2_moe_for_gguf,
                                            .modules = lfm_modules(),
                                            .whole_names = {{"feed_forward.expert_bias", "exp_probs_b.bias"}}},
                                   .expert_matrices = {"w1", "w3", "w2"},
                                   .tie_key = "tie_embedding"};

extern const Architecture lfm3{.name = "lfm3",
                               .transformers_class = "Lfm3ForCausalLM",
                               .read = read_lfm3,
                               .ties_head = true,
                               .renamed = {".self_attn.gate_proj.", ".self_attn.g_proj."}};

} // namespace vernier::architectures
