#pragma once

// What transformers makes of a model's tokenizer files, taken together.

#include "engine/formats/json.h"
#include "engine/hub/model_files.h"

namespace vernier {

inline constexpr const char* tokenizer_config_file = "tokenizer_config.json";
inline constexpr const char* special_tokens_file = "special_tokens_map.json";
inline constexpr const char* generation_config_file = "generation_config.json";

/// A model's JSON file, or an empty object if it has none of that name.
JsonDocument optional_json(ModelFiles& files, const std::string& name);
/// The same for its config.json.
JsonDocument model_config(ModelFiles& files);

/// A tokenizer.json that says all that the files beside it add to it.
struct TokenizerFile {
    explicit TokenizerFile(ModelFiles& files);

    std::string name; ///< For messages.
    std::string text;
    JsonDocument json;
    Index stored_bytes;
    /// "bos_token" and its like, as a template sees them.
    std::map<std::string, std::string> named_tokens;
    std::vector<Index> added_ids; ///< Of the model's `added_tokens`.
    bool pads_left = false;       ///< By the default of its class in transformers.
    bool was_completed = false;

private:
    TokenizerFile(ModelText stored, ModelFiles& files);
};

} // namespace vernier
