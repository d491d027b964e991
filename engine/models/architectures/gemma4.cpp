#include "engine/models/architecture.h"
#include "engine/models/architectures/gemma_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/ops/add.h"
#include "engine/ops/layout.h"
#include "engine/ops/norm.h"
#include "engine/ops/scale.h"

#include <nlohmann/json.hpp>

#include <charconv>

namespace vernier::architectures {
namespace {

/// What Gemma 4 has beyond a DecoderConfig.
struct Gemma4 {
    bool bias = false;
    bool values_are_keys = false; ///< In layers with full attention, one projection serves as both, before their norms.
    std::map<Index, Index> kv_sources; ///< For a layer with no keys and values of its own, the one whose it reads.
    /// A second, narrow embedding of each token for each layer, which gates a third branch of that layer.
    Index per_layer_width = 0;
    Index per_layer_vocabulary = 0;
};

class Gemma4Body {
public:
    Gemma4Body(const Gemma4& gemma, Decoder& decoder)
        : gemma_(&gemma), decoder_(&decoder), config_(&decoder.config()) {}

    Tensor build() {
        const Tensor embedded = decoder_->embed_tokens(std::sqrt(config_->hidden_size));
        const Tensors inputs = gemma_->per_layer_width > 0 ? per_layer_inputs(embedded) : Tensors{};
        const auto layer = [&](Tensor x, Index index) {
            x = sandwich_layer(*decoder_, x, config_->layers[index].mlp_size, 0,
                               [&](Tensor y) { return attention(y, index); });
            x = inputs.empty() ? x : ops::add(x, per_layer_branch(x, inputs[index]));
            return ops::scale(x, decoder_->stored_scalar("layer_scalar"));
        };
        return decoder_->stack(embedded, "layers", layer, "norm",
                               [&](std::string_view name, Tensor x) { return decoder_->rms_norm(name, x); });
    }

private:
    Tensor attention(Tensor x, Index index) {
        const ModuleScope scope = decoder_->module("self_attn");
        const LayerConfig& layer = config_->layers[index];
        const auto project = [&](std::string_view name, Index heads) {
            return decoder_->linear(name, x, checked_product(heads, layer.head_dim), gemma_->bias);
        };
        const auto place = [&](std::string_view norm, Tensor y) {
            return decoder_->rotate(decoder_->rms_norm(norm, split_heads(y, layer.head_dim)), layer);
        };
        const bool is_shared = gemma_->kv_sources.contains(index);
        Tensors qkv{project("q_proj", config_->heads)};
        if (!is_shared) {
            qkv.push_back(project("k_proj", layer.kv_heads));
            qkv.push_back(gemma_->values_are_keys && layer.window == 0 ? qkv[1] : project("v_proj", layer.kv_heads));
        }
        const Tensor q = place("q_norm", qkv[0]);
        const Tensors kv =
            is_shared ? kvs_[gemma_->kv_sources.at(index)]
                      : Tensors{place("k_norm", qkv[1]), normalize_values(split_heads(qkv[2], layer.head_dim))};
        kvs_.push_back(kv);
        decoder_->share(kv[0], "shared_keys");
        decoder_->share(kv[1], "shared_values");
        return decoder_->linear("o_proj", join_heads(decoder_->attend(q, kv[0], kv[1], layer)), config_->hidden_size,
                                gemma_->bias);
    }

    Tensor normalize_values(Tensor v) {
        const ModuleScope scope = decoder_->module("v_norm");
        return ops::weightless_rms_norm(v, config_->norm_epsilon);
    }

    /// One for each layer: a blend of its own embedding of the token and a projection of the main one.
    Tensors per_layer_inputs(Tensor embedded) {
        const Index width = gemma_->per_layer_width;
        const Index layers = std::ssize(config_->layers);
        const Index all = checked_product(layers, width);
        const Tensor own =
            decoder_->embed_tokens("embed_tokens_per_layer", {gemma_->per_layer_vocabulary, all}, std::sqrt(width));
        Tensor projected = decoder_->linear("per_layer_model_projection", embedded, all);
        projected = ops::scale(projected, 1 / std::sqrt(config_->hidden_size));
        projected = decoder_->rms_norm("per_layer_projection_norm",
                                       ops::reshape(projected, own.shape().with_columns(layers).with_appended(width)));
        const Tensor blend = ops::scale(ops::add(ops::reshape(projected, own.shape()), own), std::sqrt(0.5));
        Tensors inputs = ops::split(blend, std::vector(layers, width));
        for (const Tensor& input : inputs) {
            decoder_->share(input, "per_layer_input");
        }
        return inputs;
    }

    Tensor per_layer_branch(Tensor x, Tensor input) {
        const Tensor gate = decoder_->linear("per_layer_input_gate", x, gemma_->per_layer_width);
        const Tensor gated = ops::gate(gate, input, config_->activation);
        return decoder_->rms_norm("post_per_layer_input_norm",
                                  decoder_->linear("per_layer_projection", gated, config_->hidden_size));
    }

    const Gemma4* gemma_;
    Decoder* decoder_;
    const DecoderConfig* config_;
    std::vector<Tensors> kvs_; ///< Of each layer so far.
};

void read_gemma4_ropes(ConfigReader& config, DecoderConfig& model) {
    for (const char* key : {"rope_theta", "rope_scaling", "rope_local_base_freq"}) {
        if (config[key].is_filled()) {
            throw config[key].error("Gemma 4 takes its RoPE from rope_parameters alone");
        }
    }
    // The defaults come whole or not at all.
    const JsonView ropes = ropes_by_type(config);
    const RotaryDefaults none{nullptr, std::nullopt};
    read_rope_of_type(config, model, true, ropes[sliding_type], ropes ? none : RotaryDefaults{nullptr, 1e4});
    read_rope_of_type(config, model, false, ropes[full_type],
                      ropes ? none : RotaryDefaults{nullptr, 1e6, "proportional", 0.25});
}

/// The heads of the layers with full attention, as published checkpoints spell them.
void read_global_heads(ConfigReader& config, DecoderConfig& model, bool values_are_keys) {
    const Index head_dim = read_head_dim(config, "global_head_dim", 512);
    const Index usual = model.layers[0].kv_heads;
    const Index kv_heads =
        values_are_keys ? read_kv_heads(config, "num_global_key_value_heads", usual, model.heads) : usual;
    for (LayerConfig& layer : model.layers) {
        if (layer.window == 0) {
            layer.head_dim = head_dim;
            layer.kv_heads = kv_heads;
        }
    }
}

/// The same as transformers saves them: overrides, by the layer's number.
void read_heads_by_layer(ConfigReader& config, DecoderConfig& model) {
    const JsonView overrides = config["per_layer_config"];
    const Index layers = std::ssize(model.layers);
    for (const auto& [key, entry] : overrides.members()) {
        Index index = -1;
        if (std::from_chars(key.begin(), key.end(), index).ptr != key.end() || index < 0 || index >= layers) {
            throw entry.error(fmt::format("the key must be a layer's number, from 0 to {}", layers - 1));
        }
        require_known_keys(entry, {"head_dim", "num_key_value_heads"});
        ConfigReader reader = config.within(entry, fmt::format("layers.{}.", index));
        LayerConfig& layer = model.layers[index];
        layer.head_dim = read_head_dim(reader, "head_dim", layer.head_dim);
        layer.kv_heads = read_kv_heads(reader, "num_key_value_heads", layer.kv_heads, model.heads);
    }
    for (Index i = 0; i < layers; ++i) {
        const LayerConfig& layer = model.layers[i];
        const Index other = last_of_type(model, layer.window > 0, i).value_or(i);
        if (layer.head_dim != model.layers[other].head_dim || layer.kv_heads != model.layers[other].kv_heads) {
            throw overrides.error(
                fmt::format("layers {} and {} are of one type, so their heads must be alike", other, i));
        }
    }
}

/// The last layers read the keys and values of the last one of their type that has its own.
void read_shared_kv(ConfigReader& config, DecoderConfig& model, Gemma4& gemma) {
    const Index layers = std::ssize(model.layers);
    const Index first = layers - config.size("num_kv_shared_layers", 0, 0, layers - 1);
    const bool doubles_mlp = config.flag("use_double_wide_mlp", false);
    for (Index i = first; i < layers; ++i) {
        LayerConfig& layer = model.layers[i];
        layer.mlp_size *= doubles_mlp ? 2 : 1;
        const std::optional<Index> source = last_of_type(model, layer.window > 0, first);
        if (!source) {
            throw config["num_kv_shared_layers"].error(
                fmt::format("layer {} has {}, but none of the first {} layers has such keys and values to share", i,
                            layer.window > 0 ? sliding_type : full_type, first));
        }
        gemma.kv_sources[i] = *source;
        for (const char* module : {"k_proj", "v_proj", "k_norm"}) {
            model.unread_modules.push_back(fmt::format("layers.{}.self_attn.{}", i, module));
        }
    }
}

void read_per_layer_inputs(ConfigReader& config, Index vocabulary_size, Gemma4& gemma) {
    gemma.per_layer_width =
        config.is_null("hidden_size_per_layer_input") ? 0 : config.size("hidden_size_per_layer_input", 256, 0);
    if (gemma.per_layer_width == 0) {
        return;
    }
    gemma.per_layer_vocabulary = config.size("vocab_size_per_layer_input", 262144);
    if (gemma.per_layer_vocabulary < vocabulary_size) {
        throw config["vocab_size_per_layer_input"].error(fmt::format(
            "{} rows leave some of the {} tokens without an embedding", gemma.per_layer_vocabulary, vocabulary_size));
    }
}

/// The unified models have no inputs for each layer.
template <bool IsUnified>
DecoderConfig read_gemma4(ConfigReader& config) {
    if (config["enable_moe_block"].boolean_or(false)) {
        throw config["enable_moe_block"].error("mixture-of-experts models of this family are not supported");
    }
    if (config["use_bidirectional_attention"].text_or("vision") != "vision") {
        throw config["use_bidirectional_attention"].error("only causal attention is supported");
    }
    DecoderConfig model = read_gemma_like(config, {262144, IsUnified ? 262144 : 131072, 30, IsUnified ? 1024 : 512}, 6);
    model.layers.back().window = 0; // transformers makes it so, whatever its type.
    Gemma4 gemma{.bias = config.flag("attention_bias", false),
                 .values_are_keys = config.flag("attention_k_eq_v", false)};
    for (LayerConfig& layer : model.layers) {
        layer.scale = 1;
    }
    if (config["per_layer_config"]) {
        read_heads_by_layer(config, model);
    } else if (!config.is_null("per_layer_config")) {
        read_global_heads(config, model, gemma.values_are_keys);
    }
    read_gemma4_ropes(config, model);
    read_shared_kv(config, model, gemma);
    if (!IsUnified) {
        read_per_layer_inputs(config, model.vocabulary_size, gemma);
    }
    model.logit_softcap = read_softcap(config, "final_logit_softcapping");
    model.body = [gemma](Decoder& decoder) { return Gemma4Body(gemma, decoder).build(); };
    return model;
}

/// The pairs that stand still have a huge divisor.
Json gemma4_ropes_from_gguf(GgufKeys& keys) {
    const std::vector<float>& divisors = keys.divisors(rope_divisors);
    const auto turning = std::ranges::count_if(divisors, [](float divisor) { return divisor < 1e20F; });
    if (turning == 0) {
        throw keys["rope.freq_base"].error(fmt::format("it needs tensor {}", rope_divisors));
    }
    return {{sliding_type, {{"rope_type", "default"}, {"rope_theta", keys.positive("rope.freq_base_swa", 1e4)}}},
            {full_type,
             {{"rope_type", "proportional"},
              {"rope_theta", keys.positive("rope.freq_base", 1e6)},
              {"factor", divisors.front()},
              {"partial_rotary_factor", static_cast<double>(turning) / static_cast<double>(divisors.size())}}}};
}

Json gemma4_from_gguf(GgufKeys& keys) {
    Json config = gemma_from_gguf(keys, 6);
    const Index last = keys.size("block_count") - 1;
    const Json& types = config["layer_types"];
    const Index first_full = std::min<Index>(std::ranges::find(types, Json(full_type)) - types.begin(), last);
    const Index head_dim = keys.size("attention.key_length_swa");
    for (const char* key : {"attention.value_length_swa", "rope.dimension_count_swa"}) {
        if (keys.size(key, head_dim) != head_dim) {
            throw keys[key].unexpected(fmt::format("the size of a head, {}", head_dim));
        }
    }
    config.update({{"global_head_dim", config["head_dim"]},
                   {"head_dim", head_dim},
                   {"num_global_key_value_heads", keys.of_layer("attention.head_count_kv", last)},
                   {"attention_k_eq_v", !keys.has_tensor(fmt::format("blk.{}.attn_v.weight", first_full))},
                   {"num_kv_shared_layers", keys.size("attention.shared_kv_layers", 0, 0)},
                   {"use_double_wide_mlp", keys.of_layer("feed_forward_length", last) != config["intermediate_size"]},
                   {"hidden_size_per_layer_input", keys.size("embedding_length_per_layer_input", 0, 0)},
                   {"vocab_size_per_layer_input", config["vocab_size"]},
                   {"rope_parameters", gemma4_ropes_from_gguf(keys)}});
    return config;
}

Json gemma4_for_gguf(const DecoderConfig& model, ConfigReader& config) {
    const Index layers = std::ssize(model.layers);
    const Index own = layers - config.size("num_kv_shared_layers", 0, 0, layers - 1);
    if (own < 2 || (own < layers && (model.layers[own - 1].window > 0 || model.layers[own - 2].window == 0))) {
        throw config["num_kv_shared_layers"].error(
            "llama.cpp shares only those of a sliding layer and the full one after it");
    }
    const std::vector<ParameterSpec> parameters = decoder_parameters(model);
    const auto per_layer =
        std::ranges::find(parameters, "model.per_layer_projection_norm.weight", &ParameterSpec::name);
    const auto of_each = [&](auto value_of) {
        Json values = Json::array();
        std::ranges::transform(model.layers, std::back_inserter(values), value_of);
        return values;
    };
    const Index head_dim = model.layers[last_of_type(model, true, layers).value_or(0)].head_dim;
    Json keys = gemma_for_gguf(model, 6);
    keys.update(
        {{rope_divisors, divisors_of(model.rotaries[model.layers.back().rotary])},
         {"feed_forward_length", of_each(&LayerConfig::mlp_size)},
         {"attention.head_count_kv", of_each(&LayerConfig::kv_heads)},
         {"attention.sliding_window_pattern", of_each([](const LayerConfig& layer) { return layer.window > 0; })},
         {"attention.key_length_swa", head_dim},
         {"attention.value_length_swa", head_dim},
         {"rope.dimension_count_swa", head_dim},
         {"attention.shared_kv_layers", layers - own},
         {"embedding_length_per_layer_input", per_layer != parameters.end() ? per_layer->shape[0] : 0}});
    return keys;
}

GgufDialect gemma4_in_gguf() {
    return {.name = "gemma4",
            .read = gemma4_from_gguf,
            .write = gemma4_for_gguf,
            .modules = gemma_modules({{"embed_tokens_per_layer", "per_layer_token_embd"},
                                      {"per_layer_model_projection", "per_layer_model_proj"},
                                      {"per_layer_projection_norm", "per_layer_proj_norm"},
                                      {"per_layer_input_gate", "inp_gate"},
                                      {"per_layer_projection", "proj"},
                                      {"post_per_layer_input_norm", "post_norm"},
                                      {"layer_scalar", "layer_output_scale"}}),
            .plain_tensor = "per_layer_model_proj.weight"};
}

} // namespace

extern const Architecture gemma4_text{.name = "gemma4_text",
                                      .transformers_class = "Gemma4ForCausalLM",
                                      .read = read_gemma4<false>,
                                      .ties_head = true,
                                      .gguf = gemma4_in_gguf()};

extern const Architecture gemma4 =
    nested(gemma4_text, "gemma4", {"vision_tower", "embed_vision", "audio_tower", "embed_audio"});

extern const Architecture gemma4_unified_text{.name = "gemma4_unified_text",
                                              .transformers_class = "Gemma4UnifiedForCausalLM",
                                              .read = read_gemma4<true>,
                                              .ties_head = true,
                                              .gguf = gemma4_in_gguf()};

extern const Architecture gemma4_unified =
    nested(gemma4_unified_text, "gemma4_unified", {"embed_vision", "embed_audio", "vision_embedder"});

} // namespace vernier::architectures
