#include "engine/models/families.h"

#include "engine/models/rotary.h"

#include <cmath>
#include <map>

namespace vernier {
namespace {

constexpr Index most_layers = 1024;
constexpr Index largest_head = 65536;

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

constexpr ModuleNames llama_names{
    .base = "model",
    .token_embedding = "embed_tokens",
    .layers = "layers",
    .final_norm = "norm",
    .attention_norm = "input_layernorm",
    .attention = "self_attn",
    .mlp_norm = "post_attention_layernorm",
    .q = "q_proj",
    .k = "k_proj",
    .v = "v_proj",
    .attention_out = "o_proj",
    .gate = "gate_proj",
    .up = "up_proj",
    .down = "down_proj",
};

ops::Activation read_activation(ConfigReader& config, const char* key, const char* fallback) {
    using enum ops::Activation;
    static const std::map<std::string, ops::Activation> known{
        {"gelu", GeluErf}, {"gelu_new", GeluTanh}, {"gelu_fast", GeluTanh}, {"gelu_pytorch_tanh", GeluTanh},
        {"relu", Relu},    {"silu", Silu},         {"swish", Silu}};
    const auto found = known.find(config.text(key, fallback));
    if (found == known.end()) {
        throw config[key].unexpected("gelu, gelu_new, gelu_fast, gelu_pytorch_tanh, relu, silu or swish");
    }
    return found->second;
}

double inverse_root(Index n) {
    return 1 / std::sqrt(static_cast<double>(n));
}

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
    model.mlp_size = config.size("n_inner", 4 * model.hidden_size);
    model.heads = model.kv_heads = size("n_head", "num_attention_heads", 12);
    if (model.hidden_size % model.heads != 0) {
        throw config["n_head"].error(
            fmt::format("{} heads do not divide n_embd, which is {}", model.heads, model.hidden_size));
    }
    model.head_dim = model.hidden_size / model.heads;

    const Index layers = size("n_layer", "num_hidden_layers", 12, most_layers);
    const double scale = config.flag("scale_attn_weights", true) ? inverse_root(model.head_dim) : 1;
    const bool by_depth = config.flag("scale_attn_by_inverse_layer_idx", false);
    for (Index i = 0; i < layers; ++i) {
        model.layers.push_back({by_depth ? scale / static_cast<double>(i + 1) : scale});
    }
    model.activation = read_activation(config, "activation_function", "gelu_new");
    model.norm_epsilon = config.fraction("layer_norm_epsilon", 1e-5);
    model.dropout = {config.fraction("attn_pdrop", 0.1), config.fraction("embd_pdrop", 0.1),
                     config.fraction("resid_pdrop", 0.1)};
    model.tied_head = config.flag("tie_word_embeddings", true);
    model.init_deviation = config.positive("initializer_range", 0.02);
    model.residual_init_scale = inverse_root(2 * layers);
    return model;
}

/// The defaults in which the Llama-like families differ. 0 means that it follows from the other sizes.
struct Defaults {
    Index vocabulary_size, mlp_size, kv_heads, head_dim, context_length;
};

void read_heads(ConfigReader& config, const Defaults& defaults, DecoderConfig& model) {
    model.heads = config.size("num_attention_heads", 32);
    // Null means as many as there are heads, even where absence means something else.
    const bool family_default = defaults.kv_heads > 0 && !config["num_key_value_heads"].exists();
    model.kv_heads = config.size("num_key_value_heads", family_default ? defaults.kv_heads : model.heads);
    if (model.heads % model.kv_heads != 0) {
        throw config["num_key_value_heads"].error(
            fmt::format("{} does not divide num_attention_heads, which is {}", model.kv_heads, model.heads));
    }
    model.head_dim =
        config.size("head_dim", defaults.head_dim > 0 ? defaults.head_dim : model.hidden_size / model.heads);
    if (model.head_dim == 0 || model.head_dim % 2 != 0 || model.head_dim > largest_head) {
        throw config["head_dim"].error(
            fmt::format("rotary positions need an even size from 2 to {}, not {}", largest_head, model.head_dim));
    }
}

DecoderConfig read_llama_like(ConfigReader& config, const Defaults& defaults) {
    DecoderConfig model{.names = llama_names};
    model.vocabulary_size = config.size("vocab_size", defaults.vocabulary_size);
    model.context_length = config.size("max_position_embeddings", defaults.context_length);
    model.hidden_size = config.size("hidden_size", 4096);
    model.mlp_size = config.size("intermediate_size", defaults.mlp_size);
    read_heads(config, defaults, model);
    model.layers.assign(config.size("num_hidden_layers", 32, 1, most_layers), {inverse_root(model.head_dim)});
    model.rotary = read_rotary_positions(config, model.head_dim, model.context_length);
    model.activation = read_activation(config, "hidden_act", "silu");
    model.norm_epsilon = config.fraction("rms_norm_eps", 1e-6);
    model.dropout.attention = config.fraction("attention_dropout", 0);
    model.tied_head = config.flag("tie_word_embeddings", false);
    model.init_deviation = config.positive("initializer_range", 0.02);
    if (config["pad_token_id"]) {
        const Index rows = model.vocabulary_size; // As in Python, a negative row counts from the end.
        model.padding_id = (config.size("pad_token_id", 0, -rows, rows - 1) + rows) % rows;
    }
    return model;
}

/// Which of Qwen's layers slide.
std::vector<bool> read_sliding_layers(ConfigReader& config, Index layers, bool has_window) {
    std::vector<bool> slides;
    if (!config["layer_types"]) {
        const Index first = has_window ? config.size("max_window_layers", 28, 0) : layers;
        for (Index i = 0; i < layers; ++i) {
            slides.push_back(i >= first);
        }
        return slides;
    }
    for (const JsonView& type : config["layer_types"].items()) {
        slides.push_back(type.text() != "full_attention");
        if (slides.back() && (type.text() != "sliding_attention" || !has_window)) {
            throw type.unexpected("full_attention, or sliding_attention with use_sliding_window and a sliding_window");
        }
    }
    if (std::ssize(slides) != layers) {
        throw config["layer_types"].error(fmt::format("there are {} entries for {} layers", slides.size(), layers));
    }
    return slides;
}

DecoderConfig read_qwen(ConfigReader& config, Index default_head_dim) {
    DecoderConfig model = read_llama_like(config, {151936, 22016, 32, default_head_dim, 32768});
    const bool null_window = config["sliding_window"].exists() && !config["sliding_window"];
    const Index window =
        config.flag("use_sliding_window", false) && !null_window ? config.size("sliding_window", 4096) : 0;
    const std::vector<bool> slides = read_sliding_layers(config, std::ssize(model.layers), window > 0);
    for (std::size_t i = 0; i < slides.size(); ++i) {
        model.layers[i].window = slides[i] ? window : 0;
    }
    return model;
}

DecoderConfig read_llama(ConfigReader& config) {
    DecoderConfig model = read_llama_like(config, {32000, 11008, 0, 0, 2048});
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

} // namespace

const Family& find_family(const JsonView& config) {
    static const std::vector<Family> families{
        {"gpt2", "GPT2LMHeadModel", read_gpt2, {".attn.bias", ".attn.masked_bias"}},
        {"llama", "LlamaForCausalLM", read_llama, {"rotary_emb.inv_freq"}},
        {"qwen2", "Qwen2ForCausalLM", read_qwen2, {"rotary_emb.inv_freq"}},
        {"qwen3", "Qwen3ForCausalLM", read_qwen3, {"rotary_emb.inv_freq"}},
    };
    if (config["quantization_config"]) {
        throw config["quantization_config"].error("quantised models are not supported");
    }
    if (!config["is_causal"].boolean_or(true)) {
        throw config["is_causal"].error("only causal attention is supported");
    }
    std::string known;
    for (const Family& family : families) {
        if (family.name == config["model_type"].text()) {
            return family;
        }
        known += fmt::format("{}{}", known.empty() ? "" : ", ", family.name);
    }
    throw config["model_type"].error(
        fmt::format("the architecture {} is not supported; Vernier has {}", config["model_type"].dump(), known));
}

} // namespace vernier
