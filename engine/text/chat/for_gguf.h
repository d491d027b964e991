#pragma once

// What llama.cpp and Ollama need to tokenize, prompt and stop as a model was trained.

#include "engine/formats/json.h"
#include "engine/hub/model_files.h"

namespace vernier {

struct GgufText {
    JsonDocument keys;     ///< Of the tokenizer and the template.
    std::string modelfile; ///< Ollama's, after its FROM and ADAPTER.
};

/// From the files that a folder would have beside this config. Throws an Error if llama.cpp would make other tokens
/// of a text.
GgufText text_for_gguf(const Companions& companions, const JsonView& config, Index vocabulary_size, bool is_gemma4,
                       Monitor& monitor);

} // namespace vernier
