#pragma once

#include "engine/models/architectures/llama_like.h"
#include "engine/models/architectures/rotary.h"
#include "engine/nn/transformer.h"

namespace vernier {

// What the generations of Gemma share.

struct GemmaDefaults {
    Index vocabulary_size, context_length, layers, window;
};

/// Unless the layers' types are listed, every `period`th has full attention.
DecoderConfig read_gemma_like(ConfigReader& config, const GemmaDefaults& defaults, Index period);
DecoderConfig read_gemma2_or_3(ConfigReader& config, const GemmaDefaults& defaults, Index period);
/// Of those two.
Tensor gemma_body(Decoder& decoder, const AttentionStyle& attention);

/// 0 for none, which is what null means.
double read_softcap(ConfigReader& config, const char* key, double fallback = 0);

/// The last of the first `count` layers that slides, or that does not.
std::optional<Index> last_of_type(const DecoderConfig& model, bool slides, Index count);

JsonView ropes_by_type(const ConfigReader& config);
/// Reads the RoPE of one type of layer, if the model has any of it.
void read_rope_of_type(ConfigReader& config, DecoderConfig& model, bool slides, const JsonView& rope,
                       const RotaryDefaults& defaults);

/// With the layers' types. Unless the file lists those, every `period`th has full attention.
Json gemma_from_gguf(GgufKeys& keys, Index period);
/// llama.cpp takes it from the size of a head, but in the 27B model, which has so many layers, from the width.
Index query_scalar_in_gguf(const Json& config, Index layers_of_27b);
/// The RoPE of the layers with full attention, and the sliding layers' theta.
Json gemma_for_gguf(const DecoderConfig& model, Index period);
GgufDialect::Modules gemma_modules(GgufDialect::Modules others = {});

} // namespace vernier
