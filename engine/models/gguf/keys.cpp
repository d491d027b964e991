#include "engine/models/gguf/keys.h"

#include "engine/models/architectures/llama_like.h"

#include <nlohmann/json.hpp>

namespace vernier {

GgufKeys::GgufKeys(const GgufFile& file) : GgufKeys(file.metadata.root(), file.tensors, {}) {
    for (const char* name : divisor_tensors) {
        if (const auto found = file.tensors.find(name); found != file.tensors.end()) {
            divisors_[name].resize(std::min(found->second.shape.elements(), block_elements));
            found->second.read(0, DType::F32, std::as_writable_bytes(std::span(divisors_[name])));
        }
    }
}

JsonView GgufKeys::operator[](std::string_view key) {
    return metadata_[*read_.insert(fmt::format("{}.{}", metadata_["general.architecture"].text(), key)).first];
}

Index GgufKeys::size(std::string_view key, std::optional<Index> fallback, Index least) {
    const JsonView value = (*this)[key];
    return value || !fallback ? value.integer(least, ConfigReader::largest_size) : *fallback;
}

double GgufKeys::positive(std::string_view key, std::optional<double> fallback) {
    const JsonView value = (*this)[key];
    const double number = value || !fallback ? value.number() : *fallback;
    return number > 0 ? number : throw value.unexpected("a number above 0");
}

Index GgufKeys::of_layer(std::string_view key, Index layer, std::optional<Index> fallback, Index least) {
    const JsonView value = (*this)[key];
    if (value.is_array() && std::ssize(value.raw()) != size("block_count")) {
        throw value.unexpected("one for each layer");
    }
    return value.is_array() ? value.items()[layer].integer(least, ConfigReader::largest_size) : size(key, fallback);
}

Index GgufKeys::vocabulary_size() {
    const auto table = tensors_->find("token_embd.weight");
    if (table == tensors_->end()) {
        throw metadata_.error("tensor token_embd.weight is missing");
    }
    return size("vocab_size", table->second.shape.rows());
}

bool GgufKeys::has_read(std::string_view key) const {
    return read_.contains(fmt::format("{}.{}", metadata_["general.architecture"].text(), key));
}

std::vector<JsonView> GgufKeys::unread() const {
    std::vector<JsonView> values;
    for (const auto& [key, value] : metadata_.members()) {
        if (key.starts_with(metadata_["general.architecture"].text() + ".") && !read_.contains(std::string(key))) {
            values.push_back(value);
        }
    }
    return values;
}

Json sizes_from_gguf(GgufKeys& keys, bool rotates_part) {
    const Index width = keys.size("embedding_length");
    const Index layers = keys["block_count"].integer(1, most_layers);
    const Index heads = keys.of_layer("attention.head_count", 0);
    const Index head_dim = keys.size("attention.key_length", width / heads);
    const Index rotated = keys.size("rope.dimension_count", head_dim);
    if (const char* key = rotates_part || rotated == head_dim ? "attention.value_length" : "rope.dimension_count";
        keys.size(key, head_dim) != head_dim) {
        throw keys[key].unexpected(fmt::format("the size of a head, {}", head_dim));
    }
    const bool has_experts = keys.has_read("expert_feed_forward_length");
    if (!has_experts && keys.size("expert_count", 0, 0) + keys.size("expert_used_count", 0, 0) > 0) {
        throw keys["expert_count"].error("a mixture of experts is not supported in this architecture");
    }
    Index kv_heads = 0; // A layer that is not attention has none.
    for (Index i = 0; i < layers && kv_heads == 0; ++i) {
        kv_heads = keys.of_layer("attention.head_count_kv", i, heads, 0);
    }
    Json config{{"vocab_size", keys.vocabulary_size()},
                {"max_position_embeddings", keys.size("context_length")},
                {"hidden_size", width},
                {"num_hidden_layers", layers},
                {"intermediate_size",
                 keys.of_layer("feed_forward_length", 0, has_experts ? std::optional(width) : std::nullopt)},
                {"num_attention_heads", heads},
                {"num_key_value_heads", kv_heads > 0 ? kv_heads : heads},
                {"head_dim", head_dim},
                {"rms_norm_eps", keys["attention.layer_norm_rms_epsilon"].number()},
                {"is_causal", keys["attention.causal"].boolean_or(true)},
                {"tie_word_embeddings", !keys.has_tensor("output.weight")}};
    if (rotates_part) {
        config["partial_rotary_factor"] = static_cast<double>(rotated) / static_cast<double>(head_dim);
    }
    return config;
}

Json experts_from_gguf(GgufKeys& keys) {
    Json config{{"num_experts", keys.size("expert_count")},
                {"num_experts_per_tok", keys.size("expert_used_count")},
                {"moe_intermediate_size", keys.size("expert_feed_forward_length")},
                {"norm_topk_prob", true}};
    if (keys["expert_shared_feed_forward_length"]) {
        config["shared_expert_intermediate_size"] = keys.size("expert_shared_feed_forward_length");
    }
    return config;
}

Json sizes_for_gguf(const DecoderConfig& model) {
    const LayerConfig& layer = model.layers.back();
    Json keys{{"vocab_size", model.vocabulary_size},
              {"context_length", model.context_length},
              {"embedding_length", model.hidden_size},
              {"block_count", model.layers.size()},
              {"feed_forward_length", layer.mlp_size},
              {"attention.head_count", model.heads},
              {"attention.head_count_kv", layer.kv_heads},
              {"attention.key_length", layer.head_dim},
              {"attention.value_length", layer.head_dim},
              {"rope.dimension_count",
               layer.rotary < 0 ? layer.head_dim : 2 * std::ssize(model.rotaries[layer.rotary].frequencies)},
              {"attention.layer_norm_rms_epsilon", model.norm_epsilon}};
    if (const ExpertConfig& experts = model.experts; experts.count > 0) {
        keys.update({{"expert_count", experts.count},
                     {"expert_used_count", experts.routing.slots},
                     {"expert_feed_forward_length", experts.mlp_size}});
    }
    if (model.experts.shared_mlp_size > 0) {
        keys["expert_shared_feed_forward_length"] = model.experts.shared_mlp_size;
    }
    return keys;
}

Json sizes_without_windows(const DecoderConfig& model) {
    Json keys = sizes_for_gguf(model);
    if (const Index window = model.layers.front().window; window > 0) {
        keys["context_length"] = std::min(window, model.context_length);
    }
    return keys;
}

Json rope_from_gguf(GgufKeys& keys) {
    Json rope{{"rope_type", "default"}, {"rope_theta", keys.positive("rope.freq_base", 1e4)}};
    const std::string type = keys["rope.scaling.type"].text_or("linear");
    const double factor = keys.positive("rope.scaling.factor", keys.positive("rope.scale_linear", 1));
    const Index original_length = keys.size("rope.scaling.original_context_length", keys.size("context_length"));
    if (const std::vector<float>& divisors = keys.divisors(rope_divisors); !divisors.empty()) {
        rope.update({{"rope_type", "longrope"},
                     {"short_factor", divisors},
                     {"long_factor", divisors},
                     {"factor", 1.0},
                     {"attention_factor", 1.0},
                     {"original_max_position_embeddings", original_length}});
        if (factor != 1) {
            throw keys["rope.scaling.factor"].error(fmt::format("this is not supported beside {}", rope_divisors));
        }
    } else if (type != "none" && factor != 1) {
        rope.update({{"rope_type", type}, {"factor", factor}});
        if (type == "yarn") {
            rope.update({{"original_max_position_embeddings", original_length},
                         {"beta_fast", keys.positive("rope.scaling.yarn_beta_fast", 32)},
                         {"beta_slow", keys.positive("rope.scaling.yarn_beta_slow", 1)}});
        }
    }
    return rope;
}

std::vector<double> divisors_of(const RotaryPositions& rotary) {
    constexpr double standing_still = 1e30;
    std::vector<double> divisors;
    for (const double frequency : rotary.frequencies) {
        const double plain = std::pow(rotary.theta, -static_cast<double>(divisors.size()) /
                                                        static_cast<double>(rotary.frequencies.size()));
        divisors.push_back(frequency > 0 ? plain / frequency : standing_still);
    }
    return divisors;
}

Json rope_for_gguf(const RotaryPositions& rotary, bool has_divisors) {
    Json keys{{"rope.freq_base", rotary.theta}};
    if (rotary.type == "linear" || rotary.type == "yarn") {
        keys.update({{"rope.scaling.type", rotary.type}, {"rope.scaling.factor", rotary.factor}});
    } else if (rotary.type != "default" && has_divisors) {
        keys[rope_divisors] = divisors_of(rotary);
    }
    if (rotary.type == "yarn") {
        keys["rope.scaling.original_context_length"] = rotary.original_length;
    }
    return keys;
}

Json llama_like_from_gguf(GgufKeys& keys) {
    Json config = sizes_from_gguf(keys);
    config["rope_parameters"] = rope_from_gguf(keys);
    return config;
}

Json biased_llama_from_gguf(GgufKeys& keys) {
    Json config = llama_like_from_gguf(keys);
    config.update(
        {{"attention_bias", keys.has_tensor("blk.0.attn_q.bias")}, {"mlp_bias", keys.has_tensor("blk.0.ffn_up.bias")}});
    return config;
}

Json llama_like_for_gguf(const DecoderConfig& model, ConfigReader& /*config*/) {
    Json keys = sizes_for_gguf(model);
    keys.update(rope_for_gguf(model.rotaries.front(), false));
    return keys;
}

GgufDialect::Modules llama_like_modules(GgufDialect::Modules others) {
    others.merge(GgufDialect::Modules{{"embed_tokens", "token_embd"},
                                      {"norm", "output_norm"},
                                      {"lm_head", "output"},
                                      {"input_layernorm", "attn_norm"},
                                      {"post_attention_layernorm", "ffn_norm"},
                                      {"self_attn.q_proj", "attn_q"},
                                      {"self_attn.k_proj", "attn_k"},
                                      {"self_attn.v_proj", "attn_v"},
                                      {"self_attn.o_proj", "attn_output"},
                                      {"self_attn.q_norm", "attn_q_norm"},
                                      {"self_attn.k_norm", "attn_k_norm"},
                                      {"mlp.gate_proj", "ffn_gate"},
                                      {"mlp.up_proj", "ffn_up"},
                                      {"mlp.down_proj", "ffn_down"},
                                      {"mlp.gate", "ffn_gate_inp"},
                                      {"mlp.experts.gate_up_proj", "ffn_gate_up_exps"},
                                      {"mlp.experts.down_proj", "ffn_down_exps"}});
    return others;
}

Json config_from_gguf(GgufKeys& keys, const JsonView& metadata) {
    if (metadata["general.type"].text_or("") == "adapter") {
        throw metadata.error("this is an adapter; give its base as MODEL, and this as --adapter");
    }
    const Architecture& architecture = find_gguf_architecture(metadata["general.architecture"]);
    Json config = architecture.gguf.read(keys);
    config.emplace("model_type", architecture.name);
    for (const std::string key : {"bos_token_id", "eos_token_id"}) {
        const JsonView id = metadata["tokenizer.ggml." + key];
        config[key] = id ? Json(id.integer()) : Json();
    }
    return config;
}

} // namespace vernier
