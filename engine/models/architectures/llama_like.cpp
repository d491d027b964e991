#include "engine/models/architectures/llama_like.h"

#include "engine/models/architectures/rotary.h"

#include <cmath>
#include <map>

namespace vernier {
namespace {

constexpr Index largest_head = 65536;

LayerConfig read_layer(ConfigReader& config, const LlamaLikeDefaults& defaults, const DecoderConfig& model) {
    // Null means as many as there are heads, even where absence means something else.
    const bool family_default = defaults.kv_heads > 0 && !config.is_null("num_key_value_heads");
    LayerConfig layer;
    layer.kv_heads =
        read_kv_heads(config, "num_key_value_heads", family_default ? defaults.kv_heads : model.heads, model.heads);
    layer.head_dim =
        read_head_dim(config, "head_dim", defaults.head_dim > 0 ? defaults.head_dim : model.hidden_size / model.heads);
    layer.mlp_size = config.size("intermediate_size", defaults.mlp_size);
    layer.scale = inverse_root(layer.head_dim);
    return layer;
}

} // namespace

std::vector<JsonView> one_for_each_layer(const JsonView& list, const DecoderConfig& model) {
    std::vector<JsonView> items = list ? list.items() : std::vector<JsonView>{};
    if (list && items.size() != model.layers.size()) {
        throw list.error(fmt::format("there are {} entries for {} layers", items.size(), model.layers.size()));
    }
    return items;
}

DecoderConfig read_llama_like(ConfigReader& config, const LlamaLikeDefaults& defaults) {
    DecoderConfig model;
    model.vocabulary_size = config.size("vocab_size", defaults.vocabulary_size);
    model.context_length = config.size("max_position_embeddings", defaults.context_length);
    model.hidden_size = config.size("hidden_size", defaults.hidden_size);
    model.heads = config.size("num_attention_heads", defaults.heads);
    const LayerConfig layer = read_layer(config, defaults, model);
    model.layers.assign(config.size("num_hidden_layers", defaults.layers, 1, most_layers), layer);
    model.activation = read_activation(config, defaults.activation_key, defaults.activation);
    model.norm_epsilon = config.fraction(defaults.epsilon_key, defaults.epsilon);
    model.dropout.attention = config.fraction("attention_dropout", 0);
    model.init_deviation = config.positive("initializer_range", 0.02);
    const Index rows = model.vocabulary_size; // As in Python, a negative row counts from the end.
    if (config["pad_token_id"] || (defaults.padding_id.value_or(rows) < rows && !config.is_null("pad_token_id"))) {
        model.padding_id =
            (config.size("pad_token_id", defaults.padding_id.value_or(0), -rows, rows - 1) + rows) % rows;
    }
    return model;
}

void read_windows(ConfigReader& config, DecoderConfig& model, Index window, std::string_view needs,
                  const std::function<bool(Index layer)>& slides) {
    const JsonView listed = config["layer_types"];
    const std::vector<JsonView> types = one_for_each_layer(listed, model);
    for (Index i = 0; i < std::ssize(model.layers); ++i) {
        if (listed ? types[i].text() == "full_attention" : !slides(i)) {
            continue;
        }
        if (listed && (types[i].text() != "sliding_attention" || window == 0)) {
            throw types[i].unexpected(fmt::format("full_attention, or sliding_attention with {}", needs));
        }
        if (window == 0) {
            throw config["sliding_window"].error(fmt::format("layer {} slides, and so needs {}", i, needs));
        }
        model.layers[i].window = window;
    }
}

void read_one_window(ConfigReader& config, DecoderConfig& model, Index fallback) {
    if (config["sliding_window"] || (fallback > 0 && !config.is_null("sliding_window"))) {
        const Index window = config.size("sliding_window", fallback);
        std::ranges::for_each(model.layers, [&](LayerConfig& layer) { layer.window = window; });
    }
}

void read_mixers(ConfigReader& config, DecoderConfig& model, Mixer other, std::string_view name, Index window,
                 const std::function<std::string_view(Index layer)>& usual_type) {
    const JsonView listed = config["layer_types"];
    const std::vector<JsonView> types = one_for_each_layer(listed, model);
    for (Index i = 0; i < std::ssize(model.layers); ++i) {
        const std::string_view type = listed ? std::string_view(types[i].text()) : usual_type(i);
        if (type == name) {
            model.layers[i].mixer = other;
        } else if (type == sliding_type && window > 0) {
            model.layers[i].window = window;
        } else if (type != full_type) {
            throw(listed ? types[i] : listed)
                .unexpected(fmt::format("{} or {}{}", name, full_type, window > 0 ? ", or sliding_attention" : ""));
        }
    }
}

ExpertConfig read_experts(ConfigReader& config, Index count, Index slots, Index mlp_size) {
    constexpr Index most_experts = 1 << 14;
    ExpertConfig experts{
        .count = config.size(config["num_local_experts"] ? "num_local_experts" : "num_experts", count, 1, most_experts),
        .mlp_size = config.size("moe_intermediate_size", mlp_size)};
    experts.routing.slots = config.size("num_experts_per_tok", std::min(slots, experts.count), 1, experts.count);
    return experts;
}

double read_balance_weight(ConfigReader& config) {
    return config.flag("output_router_logits", false) ? config.fraction("router_aux_loss_coef", 0.001) : 0;
}

Index read_kv_heads(ConfigReader& config, const char* key, Index fallback, Index heads) {
    const Index kv_heads = config.size(key, fallback);
    if (heads % kv_heads != 0) {
        throw config[key].error(fmt::format("{} does not divide num_attention_heads, which is {}", kv_heads, heads));
    }
    return kv_heads;
}

Index read_head_dim(ConfigReader& config, const char* key, Index fallback) {
    const Index head_dim = config.size(key, fallback);
    if (head_dim == 0 || head_dim % 2 != 0 || head_dim > largest_head) {
        throw config[key].error(
            fmt::format("rotary positions need an even size from 2 to {}, not {}", largest_head, head_dim));
    }
    return head_dim;
}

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

DecoderConfig read_with_one_rope(ConfigReader& config, const LlamaLikeDefaults& defaults, const RotaryDefaults& rope) {
    DecoderConfig model = read_llama_like(config, defaults);
    model.rotaries = {read_rotary_positions(config, model.layers[0].head_dim, model.context_length, rope)};
    return model;
}

DecoderConfig read_qwen_like(ConfigReader& config, Index default_head_dim) {
    DecoderConfig model = read_with_one_rope(config, {151936, 22016, 32, default_head_dim, 32768});
    const Index window = config.flag("use_sliding_window", false) && !config.is_null("sliding_window")
                             ? config.size("sliding_window", 4096)
                             : 0;
    const Index first = window > 0 && !config["layer_types"] ? config.size("max_window_layers", 28, 0) : most_layers;
    read_windows(config, model, window, "use_sliding_window and a sliding_window",
                 [&](Index layer) { return layer >= first; });
    return model;
}

} // namespace vernier
