#include "engine/models/architecture.h"
#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"
#include "engine/ops/add.h"
#include "engine/ops/layout.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

/// The projections that write to the residual stream start smaller, the more of them there are.
Tensor gpt2_output(Decoder& decoder, Tensor x) {
    const DecoderConfig& config = decoder.config();
    const Tensor y = decoder.linear("c_proj", x, config.hidden_size, true, inverse_root(2 * std::ssize(config.layers)));
    return decoder.dropout(y, decoder.dropout_rates().residual);
}

Tensor gpt2_attention(Decoder& decoder, Tensor x, const LayerConfig& layer) {
    const ModuleScope scope = decoder.module("attn");
    const Index width = decoder.config().hidden_size;
    const Tensors qkv = ops::split(decoder.linear("c_attn", x, 3 * width, true), {width, width, width});
    const Tensors heads{split_heads(qkv[0], layer.head_dim), split_heads(qkv[1], layer.head_dim),
                        split_heads(qkv[2], layer.head_dim)};
    return gpt2_output(decoder, join_heads(decoder.attend(heads[0], heads[1], heads[2], layer)));
}

Tensor gpt2_mlp(Decoder& decoder, Tensor x, const LayerConfig& layer) {
    const ModuleScope scope = decoder.module("mlp");
    return gpt2_output(decoder,
                       ops::activate(decoder.linear("c_fc", x, layer.mlp_size, true), decoder.config().activation));
}

Tensor gpt2_body(Decoder& decoder) {
    const auto norm = [&](std::string_view name, Tensor x) { return decoder.layer_norm(name, x); };
    const auto layer = [&](Tensor x, Index index) {
        const LayerConfig& sizes = decoder.config().layers[index];
        x = ops::add(x, gpt2_attention(decoder, norm("ln_1", x), sizes));
        return ops::add(x, gpt2_mlp(decoder, norm("ln_2", x), sizes));
    };
    const Tensor tokens = decoder.embed_tokens();
    const Tensor embedded = ops::add(tokens, decoder.embed_positions("wpe"));
    return decoder.stack(decoder.dropout(embedded, decoder.dropout_rates().embedding), "h", layer, "ln_f", norm);
}

DecoderConfig read_gpt2(ConfigReader& config) {
    if (config["add_cross_attention"].boolean_or(false)) {
        throw config["add_cross_attention"].error("cross-attention is not supported");
    }
    // transformers takes the names that other families use for these sizes too, and prefers them.
    const auto size = [&](const char* key, const char* alias, Index fallback, Index most = ConfigReader::largest_size) {
        return config.size(config[alias] ? alias : key, fallback, 1, most);
    };
    DecoderConfig model{.body = gpt2_body,
                        .base = "transformer",
                        .token_embedding = "wte",
                        .has_learned_positions = true,
                        .weights_are_in_by_out = true};
    model.vocabulary_size = config.size("vocab_size", 50257);
    model.context_length = size("n_positions", "max_position_embeddings", 1024);
    model.hidden_size = size("n_embd", "hidden_size", 768);
    const Index mlp_size = config.size("n_inner", 4 * model.hidden_size);
    model.heads = size("n_head", "num_attention_heads", 12);
    if (model.hidden_size % model.heads != 0) {
        throw config["n_head"].error(
            fmt::format("{} heads do not divide n_embd, which is {}", model.heads, model.hidden_size));
    }
    const Index head_dim = model.hidden_size / model.heads;

    const Index layers = size("n_layer", "num_hidden_layers", 12, most_layers);
    const double scale = config.flag("scale_attn_weights", true) ? inverse_root(head_dim) : 1;
    const bool by_depth = config.flag("scale_attn_by_inverse_layer_idx", false);
    for (Index i = 0; i < layers; ++i) {
        model.layers.push_back(
            {model.heads, head_dim, mlp_size, by_depth ? scale / static_cast<double>(i + 1) : scale});
    }
    model.activation = read_activation(config, "activation_function", "gelu_new");
    model.norm_epsilon = config.fraction("layer_norm_epsilon", 1e-5);
    model.dropout = {config.fraction("attn_pdrop", 0.1), config.fraction("embd_pdrop", 0.1),
                     config.fraction("resid_pdrop", 0.1)};
    model.init_deviation = config.positive("initializer_range", 0.02);
    return model;
}

Json gpt2_from_gguf(GgufKeys& keys) {
    return {{"vocab_size", keys.vocabulary_size()},
            {"n_positions", keys.size("context_length")},
            {"n_embd", keys.size("embedding_length")},
            {"n_inner", keys.size("feed_forward_length")},
            {"n_head", keys.size("attention.head_count")},
            {"n_layer", keys.size("block_count")},
            {"layer_norm_epsilon", keys["attention.layer_norm_epsilon"].number()},
            {"tie_word_embeddings", !keys.has_tensor("output.weight")}};
}

Json gpt2_for_gguf(const DecoderConfig& model, ConfigReader& /*config*/) {
    return {{"vocab_size", model.vocabulary_size},
            {"context_length", model.context_length},
            {"embedding_length", model.hidden_size},
            {"feed_forward_length", model.layers[0].mlp_size},
            {"attention.head_count", model.heads},
            {"block_count", model.layers.size()},
            {"attention.layer_norm_epsilon", model.norm_epsilon}};
}

} // namespace

extern const Architecture gpt2{.name = "gpt2",
                               .transformers_class = "GPT2LMHeadModel",
                               .read = read_gpt2,
                               .buffers = {".attn.bias", ".attn.masked_bias"},
                               .ties_head = true,
                               .gguf = {"gpt2",
                                        gpt2_from_gguf,
                                        gpt2_for_gguf,
                                        {{"wte", "token_embd"},
                                         {"wpe", "position_embd"},
                                         {"ln_f", "output_norm"},
                                         {"lm_head", "output"},
                                         {"ln_1", "attn_norm"},
                                         {"ln_2", "ffn_norm"},
                                         {"attn.c_attn", "attn_qkv"},
                                         {"attn.c_proj", "attn_output"},
                                         {"mlp.c_fc", "ffn_up"},
                                         {"mlp.c_proj", "ffn_down"}}}};

} // namespace vernier::architectures
