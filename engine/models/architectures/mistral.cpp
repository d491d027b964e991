#include "engine/models/architectures/llama_like.h"
#include "engine/models/gguf/keys.h"
#include "engine/nn/transformer.h"
#include "engine/ops/layout.h"
#include "engine/ops/term.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

DecoderConfig read_mistral(ConfigReader& config) {
    if (config["layer_types"]) {
        throw config["layer_types"].error("that makes it a ministral in transformers, which is not supported");
    }
    DecoderConfig model = read_with_one_rope(
        config, {.vocabulary_size = 32000, .mlp_size = 14336, .kv_heads = 8, .head_dim = 0, .context_length = 131072});
    read_one_window(config, model, 4096);
    model.body = [](Decoder& decoder) { return pre_norm_transformer(decoder, AttentionStyle{}); };
    return model;
}

Json mistral_for_gguf(const DecoderConfig& model, ConfigReader& /*config*/) {
    Json keys = sizes_without_windows(model);
    keys.update(rope_for_gguf(model.rotaries.front(), true));
    return keys;
}

/// Queries grow by beta log(1 + floor(position / period)), which keeps attention sharp in a long context.
struct QueryGrowth {
    double beta;
    Index period;

    [[nodiscard]] Tensor apply(const Decoder& decoder, Tensor q) const {
        const auto grown = [&](ops::Term value, ops::Term position) {
            ops::Term periods = position.constant(1);
            for (Index start = period; start < decoder.context(); start += period) {
                periods = periods + (position > static_cast<double>(start) - 0.5);
            }
            return value * (1 + beta * log(periods));
        };
        const Shape each = decoder.positions().shape().with_appended(1).with_appended(1);
        return beta != 0 && decoder.context() > period
                   ? ops::elementwise(grown, q, ops::reshape(decoder.positions(), each))
                   : q;
    }
};

/// Its defaults come whole or not at all.
ConfigReader ministral_rope(const ConfigReader& config) {
    static const JsonDocument usual = JsonDocument::of({{"rope_type", "yarn"},
                                                        {"rope_theta", 1e6},
                                                        {"factor", 16.0},
                                                        {"original_max_position_embeddings", 16384},
                                                        {"mscale", 1.0},
                                                        {"mscale_all_dim", 1.0},
                                                        {"llama_4_scaling_beta", 0.1}},
                                                       "the defaults");
    return config.within(rope_object(config) ? rope_object(config) : usual.root());
}

QueryGrowth read_query_growth(const ConfigReader& config) {
    ConfigReader rope = ministral_rope(config);
    return {rope.fraction("llama_4_scaling_beta", 0),
            rope.size("original_max_position_embeddings", ConfigReader::largest_size)};
}

DecoderConfig read_ministral3(ConfigReader& config) {
    DecoderConfig model = read_llama_like(config, {.vocabulary_size = 131072,
                                                   .mlp_size = 14336,
                                                   .kv_heads = 8,
                                                   .head_dim = 128,
                                                   .context_length = 262144,
                                                   .layers = 34,
                                                   .padding_id = 11,
                                                   .epsilon = 1e-5});
    model.rotaries = {
        read_rotary_positions(config, ministral_rope(config), {}, model.layers[0].head_dim, model.context_length)};
    read_one_window(config, model, 0);
    model.body = [growth = read_query_growth(config)](Decoder& decoder) {
        return pre_norm_transformer(decoder,
                                    {.on_queries = [&](Tensor q, Tensor /*x*/) { return growth.apply(decoder, q); }});
    };
    return model;
}

Json ministral3_from_gguf(GgufKeys& keys) {
    Json config = llama_like_from_gguf(keys);
    const auto number = [&](const char* key) { return keys[key] ? keys[key].number() : 0; };
    config["rope_parameters"].update(
        {{"mscale", 1.0},
         {"mscale_all_dim", number("rope.scaling.yarn_log_multiplier")},
         {"llama_4_scaling_beta", number("attention.temperature_scale")},
         {"original_max_position_embeddings",
          keys.size("rope.scaling.original_context_length", keys.size("context_length"))}});
    return config;
}

Json ministral3_for_gguf(const DecoderConfig& model, ConfigReader& config) {
    Json keys = mistral_for_gguf(model, config);
    if (const QueryGrowth growth = read_query_growth(config); growth.beta != 0) {
        keys.update(
            {{"attention.temperature_scale", growth.beta}, {"rope.scaling.original_context_length", growth.period}});
    }
    if (const JsonView weight = ministral_rope(config)["mscale_all_dim"]) {
        keys["rope.scaling.yarn_log_multiplier"] = weight.number();
    }
    return keys;
}

Architecture with_vision(Architecture text) {
    text.ties_head = true;
    return nested(std::move(text), "mistral3", {"vision_tower", "multi_modal_projector"});
}

} // namespace

extern const Architecture mistral{
    .name = "mistral",
    .transformers_class = "MistralForCausalLM",
    .read = read_mistral,
    .buffers = {rope_buffer},
    .gguf = {.name = "llama", .write = mistral_for_gguf, .modules = llama_like_modules(), .pairs_neighbours = true}};

extern const Architecture ministral3{
    .name = "ministral3",
    .transformers_class = "Ministral3ForCausalLM",
    .read = read_ministral3,
    .gguf = {"mistral3", ministral3_from_gguf, ministral3_for_gguf, llama_like_modules(), true}};

extern const Architecture mistral3 = with_vision(mistral);
extern const Architecture mistral3_with_ministral3 = with_vision(ministral3);

} // namespace vernier::architectures
