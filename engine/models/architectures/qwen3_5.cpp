#include "engine/core/strings.h"
#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/models/rearranged.h"
#include "engine/nn/transformer.h"
#include "engine/ops/layout.h"
#include "engine/ops/norm.h"
#include "engine/ops/scale.h"
#include "engine/ops/term.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

/// Each head of q_proj has a query, and then a gate for its result.
Tensor gated_attention(Decoder& decoder, Tensor x, const LayerConfig& layer, bool bias) {
    const ModuleScope scope = decoder.module("self_attn");
    const Index size = layer.head_dim;
    const auto project = [&](std::string_view name, Index heads) {
        return decoder.linear(name, x, checked_product(heads, size), bias);
    };
    const Tensors all{project("q_proj", 2 * decoder.config().heads), project("k_proj", layer.kv_heads),
                      project("v_proj", layer.kv_heads)};
    const Tensors halves = ops::split(split_heads(all[0], 2 * size), {size, size});
    return attend_projected(decoder, x, {join_heads(halves[0]), all[1], all[2]}, layer,
                            {.out_bias = bias, .qk_norm = 1, .on_results = [&](Tensor heads, Tensor /*x*/) {
                                 return ops::sigmoid_gate(heads, halves[1]);
                             }});
}

/// Heads of this length, each as often as it has heads of values.
Tensor normalized_keys(Tensor x, const DeltaHeadSizes& sizes, double length) {
    constexpr double epsilon = 1e-6; // Beside the sum of squares, not their mean.
    const auto size = static_cast<double>(sizes.key_dim);
    const Tensor heads =
        ops::scale(ops::weightless_rms_norm(split_heads(x, sizes.key_dim), epsilon / size), length / std::sqrt(size));
    const Index repeats = sizes.value_heads / sizes.key_heads;
    return repeats == 1 ? heads : split_heads(join_heads(ops::concat(Tensors(repeats, heads))), sizes.key_dim);
}

/// Gated DeltaNet.
Tensor linear_attention(Decoder& decoder, Tensor x) {
    const ModuleScope scope = decoder.module("linear_attn");
    const DeltaHeadSizes& sizes = decoder.config().delta;
    const Index keys = sizes.key_heads * sizes.key_dim;
    const Index values = sizes.value_heads * sizes.value_dim;
    const Tensors projected{decoder.linear("in_proj_qkv", x, 2 * keys + values), decoder.linear("in_proj_z", x, values),
                            decoder.linear("in_proj_b", x, sizes.value_heads),
                            decoder.linear("in_proj_a", x, sizes.value_heads)};
    const Tensors qkv = ops::split(ops::activate(decoder.convolve("conv1d", projected[0]), decoder.config().activation),
                                   {keys, keys, values});
    const Tensors rates{decoder.parameter({"dt_bias", {sizes.value_heads}, 1}),
                        decoder.parameter({"A_log", {sizes.value_heads}})};
    const auto log_decay = [](ops::Term step, ops::Term bias, ops::Term log_rate) {
        return -exp(log_rate) * softplus(step + bias);
    };
    const Tensor mixed = decoder.delta_rule(
        {normalized_keys(qkv[0], sizes, inverse_root(sizes.key_dim)), normalized_keys(qkv[1], sizes, 1),
         split_heads(qkv[2], sizes.value_dim), ops::elementwise(log_decay, projected[3], rates[0], rates[1]),
         ops::elementwise([](ops::Term logit) { return sigmoid(logit); }, projected[2])});
    const Tensor gated = ops::gate(projected[1], join_heads(decoder.rms_norm("norm", mixed)), ops::Activation::Silu);
    return decoder.linear("out_proj", gated, decoder.config().hidden_size);
}

DecoderConfig read_qwen3_5_like(ConfigReader& config, Index hidden_size, Index layers, Index kv_heads) {
    constexpr Index largest = 4096;
    DecoderConfig model = read_with_one_rope(config,
                                             {.vocabulary_size = 248320,
                                              .mlp_size = 12288,
                                              .kv_heads = kv_heads,
                                              .head_dim = 256,
                                              .context_length = 32768,
                                              .hidden_size = hidden_size,
                                              .layers = layers,
                                              .heads = 16},
                                             {.rotated_share = 0.25, .rotates_part = true});
    const Index interval = config["layer_types"] ? 1 : config.size("full_attention_interval", 4);
    read_mixers(config, model, Mixer::DeltaRule, "linear_attention", 0,
                [&](Index layer) { return (layer + 1) % interval == 0 ? full_type : "linear_attention"; });
    model.convolution_taps = config.size("linear_conv_kernel_dim", 4, 2, 64);
    model.delta = {
        config.size("linear_num_key_heads", 16, 1, largest), config.size("linear_num_value_heads", 32, 1, largest),
        config.size("linear_key_head_dim", 128, 1, largest), config.size("linear_value_head_dim", 128, 1, largest)};
    if (model.delta.value_heads % model.delta.key_heads != 0) {
        throw config["linear_num_value_heads"].unexpected("a multiple of linear_num_key_heads");
    }
    model.body = [bias = config.flag("attention_bias", false)](Decoder& decoder) {
        const auto mixer = [&](Tensor x, const LayerConfig& layer) {
            return layer.mixer == Mixer::Attention ? gated_attention(decoder, x, layer, bias)
                                                   : linear_attention(decoder, x);
        };
        const auto mlp = [&](Tensor x, const LayerConfig& layer) { return mlp_or_experts(decoder, x, layer); };
        return pre_norm_transformer(decoder, mixer, mlp, {.norm_offset = 1});
    };
    return model;
}

DecoderConfig read_qwen3_5(ConfigReader& config) {
    return read_qwen3_5_like(config, 4096, 32, 4);
}

DecoderConfig read_qwen3_5_moe(ConfigReader& config) {
    DecoderConfig model = read_qwen3_5_like(config, 2048, 40, 2);
    model.experts = read_experts(config, 256, 8, 512);
    model.experts.shared_mlp_size = config.size("shared_expert_intermediate_size", 512);
    model.experts.routing.normalizes = true;
    model.experts.balance_weight = read_balance_weight(config);
    std::ranges::for_each(model.layers, [](LayerConfig& layer) { layer.has_experts = true; });
    return model;
}

Json qwen3_5_from_gguf(GgufKeys& keys) {
    Json config = keys["expert_count"] ? experts_from_gguf(keys) : Json::object();
    config.update(sizes_from_gguf(keys, true));
    const Index heads = keys.size("ssm.time_step_rank");
    config.update({{"rope_parameters", rope_from_gguf(keys)},
                   {"full_attention_interval", keys.size("full_attention_interval", 4)},
                   {"linear_conv_kernel_dim", keys.size("ssm.conv_kernel")},
                   {"linear_num_key_heads", keys.size("ssm.group_count")},
                   {"linear_num_value_heads", heads},
                   {"linear_key_head_dim", keys.size("ssm.state_size")},
                   {"linear_value_head_dim", keys.size("ssm.inner_size") / heads}});
    std::vector<Index> sections = keys["rope.dimension_sections"].integers();
    sections.resize(3);
    config["rope_parameters"].update({{"mrope_section", sections}, {"mrope_interleaved", true}});
    return config;
}

/// RoPE's sections are for the axes of an image. In text, they all have the token's position.
Json qwen3_5_for_gguf(const DecoderConfig& model, ConfigReader& config) {
    const DeltaHeadSizes& sizes = model.delta;
    if (sizes.key_dim != sizes.value_dim) {
        throw config["linear_value_head_dim"].error(
            "llama.cpp needs it to be linear_key_head_dim; export it with --format hf");
    }
    const JsonView given = rope_object(config)["mrope_section"];
    std::vector<Index> sections = given ? given.integers() : std::vector<Index>{11, 11, 10};
    sections.resize(4);
    Json keys = llama_like_for_gguf(model, config);
    keys.update({{"rope.dimension_sections", sections},
                 {"ssm.conv_kernel", model.convolution_taps},
                 {"ssm.group_count", sizes.key_heads},
                 {"ssm.time_step_rank", sizes.value_heads},
                 {"ssm.state_size", sizes.key_dim},
                 {"ssm.inner_size", sizes.value_heads * sizes.value_dim},
                 {"full_attention_interval",
                  std::ranges::find(model.layers, Mixer::Attention, &LayerConfig::mixer) - model.layers.begin() + 1}});
    return keys;
}

/// Here the value heads that share a key head are neighbours. There, those with the same place in their group are.
Rearranging qwen3_5_rearranging(const DecoderConfig& model, const ParameterSpec& spec, const std::string& tensor,
                                bool to_gguf) {
    const DeltaHeadSizes& sizes = model.delta;
    if (spec.name.find(".linear_attn.") == std::string::npos || spec.name.ends_with("norm.weight")) {
        return nullptr;
    }
    const bool in_columns = matches_within("ssm_out", tensor);
    const bool has_keys = matches_within("attn_qkv", tensor) || matches_within("ssm_conv1d", tensor);
    const Index head = in_columns || has_keys || matches_within("attn_gate", tensor) ? sizes.value_dim : 1;
    const Index start = has_keys ? 2 * sizes.key_heads * sizes.key_dim : 0;
    const Index run = to_gguf ? sizes.key_heads : sizes.value_heads / sizes.key_heads;
    const auto source_of = [=, heads = sizes.value_heads](Index place) {
        const Index own = (place - start) / head;
        return place < start ? place : place + (own % run * (heads / run) + own / run - own) * head;
    };
    const bool moves = sizes.value_heads > sizes.key_heads && !tensor.ends_with(in_columns ? "lora_b" : "lora_a");
    const bool is_rate = tensor.ends_with("ssm_a"); // It holds -exp(A_log).
    if (!moves && !is_rate) {
        return nullptr;
    }
    return [=, width = spec.shape.elements() / spec.shape[0]](BlockSource values) {
        values =
            in_columns ? columns_of(std::move(values), width, source_of) : rows_of(std::move(values), width, source_of);
        return is_rate ? mapped(std::move(values), [=](double x) { return to_gguf ? -std::exp(x) : std::log(-x); })
                       : values;
    };
}

GgufDialect qwen3_5_in_gguf(std::string_view name) {
    return {.name = name,
            .read = qwen3_5_from_gguf,
            .write = qwen3_5_for_gguf,
            .modules = llama_like_modules({{"post_attention_layernorm", "post_attention_norm"},
                                           {"linear_attn.in_proj_qkv", "attn_qkv"},
                                           {"linear_attn.in_proj_z", "attn_gate"},
                                           {"linear_attn.in_proj_b", "ssm_beta"},
                                           {"linear_attn.in_proj_a", "ssm_alpha"},
                                           {"linear_attn.conv1d", "ssm_conv1d"},
                                           {"linear_attn.norm", "ssm_norm"},
                                           {"linear_attn.out_proj", "ssm_out"},
                                           {"mlp.shared_expert.gate_proj", "ffn_gate_shexp"},
                                           {"mlp.shared_expert.up_proj", "ffn_up_shexp"},
                                           {"mlp.shared_expert.down_proj", "ffn_down_shexp"},
                                           {"mlp.shared_expert_gate", "ffn_gate_inp_shexp"}}),
            .whole_names = {{"linear_attn.A_log", "ssm_a"}, {"linear_attn.dt_bias", "ssm_dt.bias"}},
            .rearranging = qwen3_5_rearranging};
}

} // namespace

// mtp predicts further tokens, for speculative decoding.

extern const Architecture qwen3_5_text{.name = "qwen3_5_text",
                                       .transformers_class = "Qwen3_5ForCausalLM",
                                       .read = read_qwen3_5,
                                       .gguf = qwen3_5_in_gguf("qwen35"),
                                       .other_modules = {"mtp"}};

extern const Architecture qwen3_5_moe_text{.name = "qwen3_5_moe_text",
                                           .transformers_class = "Qwen3_5MoeForCausalLM",
                                           .read = read_qwen3_5_moe,
                                           .gguf = qwen3_5_in_gguf("qwen35moe"),
                                           .other_modules = {"mtp"}};

extern const Architecture qwen3_5 = nested(qwen3_5_text, "qwen3_5", {"visual"});
extern const Architecture qwen3_5_moe = nested(qwen3_5_moe_text, "qwen3_5_moe", {"visual"});

} // namespace vernier::architectures
