#include "engine/models/families.h"

#include "engine/models/gemma.h"
#include "engine/models/llama_like.h"
#include "engine/models/rotary.h"

namespace vernier {
namespace {

constexpr ModuleNames gpt2_names{
    .base = "transformer",
    .token_embedding = "wte",
    .position_embedding = "wpe",
    .layers = "h",
    .final_norm = "ln_f",
    .attention_norm = "ln_1",
    .attention = "attn",
    .mlp_norm = "ln_2",
    .qkv = "c_attn",
    .attention_out = "c_proj",
    .up = "c_fc",
    .down = "c_proj",
};

DecoderConfig read_gpt2(ConfigReader& config) {
    if (config["add_cross_attention"].boolean_or(false)) {
        throw config["add_cross_attention"].error("cross-attention is not supported");
    }
    // transformers takes the names that other families use for these sizes too, and prefers them.
    const auto size = [&](const char* key, const char* alias, Index fallback, Index most = ConfigReader::largest_size) {
        return config.size(config[alias] ? alias : key, fallback, 1, most);
    };
    DecoderConfig model{.names = gpt2_names, .norm = ops::NormKind::Layer, .weights_are_in_by_out = true};
    model.qkv_bias = model.attention_out_bias = model.mlp_bias = true;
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
    model.residual_init_scale = inverse_root(2 * layers);
    return model;
}

/// Llama's and Qwen's layers share one RoPE.
DecoderConfig read_with_one_rope(ConfigReader& config, const LlamaLikeDefaults& defaults) {
    DecoderConfig model = read_llama_like(config, defaults);
    model.rotaries = {read_rotary_positions(config, model.layers[0].head_dim, model.context_length)};
    return model;
}

DecoderConfig read_qwen(ConfigReader& config, Index default_head_dim) {
    DecoderConfig model = read_with_one_rope(config, {151936, 22016, 32, default_head_dim, 32768});
    const Index window = config.flag("use_sliding_window", false) && !config.is_null("sliding_window")
                             ? config.size("sliding_window", 4096)
                             : 0;
    const Index first = window > 0 && !config["layer_types"] ? config.size("max_window_layers", 28, 0) : most_layers;
    read_windows(config, model, window, "use_sliding_window and a sliding_window",
                 [&](Index layer) { return layer >= first; });
    return model;
}

DecoderConfig read_llama(ConfigReader& config) {
    DecoderConfig model = read_with_one_rope(config, {32000, 11008, 0, 0, 2048});
    model.qkv_bias = model.attention_out_bias = config.flag("attention_bias", false);
    model.mlp_bias = config.flag("mlp_bias", false);
    return model;
}

DecoderConfig read_qwen2(ConfigReader& config) {
    DecoderConfig model = read_qwen(config, 0);
    model.qkv_bias = true;
    return model;
}

DecoderConfig read_qwen3(ConfigReader& config) {
    DecoderConfig model = read_qwen(config, 128);
    model.qkv_bias = model.attention_out_bias = config.flag("attention_bias", false);
    model.names.q_norm = "q_norm";
    model.names.k_norm = "k_norm";
    return model;
}

const std::vector<Family>& families() {
    constexpr std::string_view rope_buffer = "rotary_emb.inv_freq";
    static const std::vector<Family> all{
        {.name = "gpt2",
         .architecture = "GPT2LMHeadModel",
         .read = read_gpt2,
         .buffers = {".attn.bias", ".attn.masked_bias"},
         .ties_head = true},
        {.name = "llama", .architecture = "LlamaForCausalLM", .read = read_llama, .buffers = {rope_buffer}},
        {.name = "qwen2", .architecture = "Qwen2ForCausalLM", .read = read_qwen2, .buffers = {rope_buffer}},
        {.name = "qwen3", .architecture = "Qwen3ForCausalLM", .read = read_qwen3, .buffers = {rope_buffer}},
        {.name = "gemma2",
         .architecture = "Gemma2ForCausalLM",
         .read = read_gemma2,
         .buffers = {rope_buffer},
         .ties_head = true},
        {.name = "gemma3_text",
         .architecture = "Gemma3ForCausalLM",
         .read = read_gemma3_text,
         .ties_head = true,
         .inert_keys = {"attn_logit_softcapping"}},
        {.name = "gemma3",
         .architecture = "Gemma3ForCausalLM",
         .read = read_gemma3,
         .ties_head = true,
         .inert_keys = {"attn_logit_softcapping", "final_logit_softcapping"},
         .text_type = "gemma3_text",
         .text_module = "language_model",
         .other_modules = {"vision_tower", "multi_modal_projector"}},
        {.name = "gemma4_text", .architecture = "Gemma4ForCausalLM", .read = read_gemma4_text, .ties_head = true},
        {.name = "gemma4",
         .architecture = "Gemma4ForCausalLM",
         .read = read_gemma4_text,
         .ties_head = true,
         .text_type = "gemma4_text",
         .text_module = "language_model",
         .other_modules = {"vision_tower", "embed_vision", "audio_tower", "embed_audio"}},
    };
    return all;
}

void refuse_variants(const JsonView& config) {
    if (config["quantization_config"]) {
        throw config["quantization_config"].error("quantised models are not supported");
    }
    if (!config["is_causal"].boolean_or(true)) {
        throw config["is_causal"].error("only causal attention is supported");
    }
}

} // namespace

JsonView Family::text_config(const JsonView& config) const {
    if (!is_nested()) {
        return config;
    }
    if (const JsonView type = config["text_config"]["model_type"]; type && type.text() != text_type) {
        throw type.unexpected(text_type);
    }
    return config["text_config"];
}

const Family& find_family(const JsonView& config) {
    refuse_variants(config);
    std::string known;
    for (const Family& family : families()) {
        if (family.name == config["model_type"].text()) {
            refuse_variants(family.text_config(config));
            return family;
        }
        known += fmt::format("{}{}", known.empty() ? "" : ", ", family.name);
    }
    throw config["model_type"].error(
        fmt::format("the architecture {} is not supported; Vernier has {}", config["model_type"].dump(), known));
}

} // namespace vernier
