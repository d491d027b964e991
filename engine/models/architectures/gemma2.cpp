#include "engine/models/architecture.h"
#include "engine/models/architectures/gemma_like.h"

namespace vernier::architectures {
namespace {

DecoderConfig read_gemma2(ConfigReader& config) {
    DecoderConfig model = read_gemma2_or_3(config, {256000, 8192, 26, 4096}, 2);
    model.rotaries = {read_rotary_positions(config, model.layers[0].head_dim, model.context_length)};
    const bool bias = config.flag("attention_bias", false);
    const double softcap = read_softcap(config, "attn_logit_softcapping", 50);
    model.logit_softcap = read_softcap(config, "final_logit_softcapping", 30);
    model.body = [=](Decoder& decoder) {
        return gemma_body(decoder, {.qkv_bias = bias, .out_bias = bias, .softcap = softcap});
    };
    return model;
}

} // namespace

extern const Architecture gemma2{.name = "gemma2",
                                 .transformers_class = "Gemma2ForCausalLM",
                                 .read = read_gemma2,
                                 .buffers = {rope_buffer},
                                 .ties_head = true};

} // namespace vernier::architectures
