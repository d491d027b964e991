#include "engine/models/architecture.h"
#include "engine/models/architectures/gemma_like.h"
#include "engine/models/gguf/keys.h"

#include <nlohmann/json.hpp>

namespace vernier::architectures {
namespace {

void read_gemma3_ropes(ConfigReader& config, DecoderConfig& model) {
    const JsonView ropes = ropes_by_type(config);
    const JsonView scaling = config["rope_scaling"];
    const bool is_scaled = scaling.is_filled();
    if (is_scaled && ropes[full_type]) {
        throw scaling.error("rope_parameters describes the same layers; keep one of the two");
    }
    if (scaling["type"] && !scaling["rope_type"]) {
        throw scaling["type"].error("transformers would leave Gemma 3's RoPE unscaled; spell it rope_type");
    }
    read_rope_of_type(config, model, true, ropes[sliding_type], {"rope_local_base_freq", 1e4});
    read_rope_of_type(config, model, false, is_scaled ? scaling : ropes[full_type], {"rope_theta", 1e6});
}

/// The `text_config` of a model that also sees, whose logits transformers does not cap.
DecoderConfig read_gemma3(ConfigReader& config) {
    const Index period = config["layer_types"] ? 1 : config.size("sliding_window_pattern", 6);
    DecoderConfig model = read_gemma2_or_3(config, {262208, 131072, 26, 4096}, period);
    read_gemma3_ropes(config, model);
    const bool bias = config.flag("attention_bias", false);
    model.body = [=](Decoder& decoder) {
        return gemma_body(decoder, {.qkv_bias = bias, .out_bias = bias, .qk_norm = 1});
    };
    return model;
}

DecoderConfig read_gemma3_text(ConfigReader& config) {
    DecoderConfig model = read_gemma3(config);
    model.logit_softcap = read_softcap(config, "final_logit_softcapping");
    return model;
}

Json gemma3_from_gguf(GgufKeys& keys) {
    Json config = gemma_from_gguf(keys, 6);
    config["query_pre_attn_scalar"] = query_scalar_in_gguf(config, 62);
    config["rope_parameters"] = {
        {full_type, rope_from_gguf(keys)},
        {sliding_type, {{"rope_type", "default"}, {"rope_theta", keys.positive("rope.freq_base_swa", 1e4)}}}};
    return config;
}

GgufDialect gemma3_in_gguf() {
    return {.name = "gemma3",
            .read = gemma3_from_gguf,
            .write = [](const DecoderConfig& model, ConfigReader& /*config*/) { return gemma_for_gguf(model, 6); },
            .modules = gemma_modules()};
}

} // namespace

extern const Architecture gemma3_text{.name = "gemma3_text",
                                      .transformers_class = "Gemma3ForCausalLM",
                                      .read = read_gemma3_text,
                                      .ties_head = true,
                                      .inert_keys = {"attn_logit_softcapping"},
                                      .gguf = gemma3_in_gguf()};

extern const Architecture gemma3{.name = "gemma3",
                                 .transformers_class = "Gemma3ForCausalLM",
                                 .read = read_gemma3,
                                 .ties_head = true,
                                 .inert_keys = {"attn_logit_softcapping", "final_logit_softcapping"},
                                 .gguf = gemma3_in_gguf(),
                                 .text_type = "gemma3_text",
                                 .text_module = "language_model",
                                 .other_modules = {"vision_tower", "multi_modal_projector"}};

} // namespace vernier::architectures
