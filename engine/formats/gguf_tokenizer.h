#pragma once

// Between the tokenizer's keys in a GGUF file and the files that transformers has for the same.

#include "engine/formats/json.h"

#include <map>
#include <optional>

namespace vernier {

/// tokenizer.json, tokenizer_config.json, generation_config.json and chat_template.jinja by name, as far as the
/// metadata has what goes in them. Throws an Error that names a kind of tokenizer that Vernier lacks.
std::map<std::string, std::string> tokenizer_files_of(const JsonView& metadata);

struct GgufVocabulary {
    JsonView tokenizer;                 ///< A tokenizer.json.
    Index rows;                         ///< Of the embedding, to which the tokens are padded.
    bool is_gemma4;                     ///< llama.cpp has a tokenizer of its own for that.
    std::map<std::string, Index> named; ///< The ids of "bos_token" and its like.
    std::vector<Index> stop_ids;        ///< The most important first.
    std::vector<Index> prefix;          ///< What is put around a text.
    std::vector<Index> suffix;
};

/// Throws an Error if llama.cpp has no such tokenizer.
Json tokenizer_keys(const GgufVocabulary& vocabulary);

inline constexpr const char* gguf_template_key = "tokenizer.chat_template";
inline constexpr const char* gguf_tuned_on_key = "vernier.tuned_on";
/// The same in a tokenizer_config.json.
inline constexpr const char* tuned_on_key = "vernier_tuned_on";

} // namespace vernier
