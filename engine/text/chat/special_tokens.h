#pragma once

#include "engine/text/chat/tokenizer_files.h"
#include "engine/text/tokenizer/tokenizer.h"

#include <map>

namespace vernier {

/// What a model's files say about its special tokens.
struct SpecialTokens {
    std::map<std::string, std::string> by_name; ///< "bos_token" and its like, as a template sees them.
    std::vector<TokenId> stop_ids;              ///< Those of generation_config.json, then those of config.json.
    std::optional<TokenId> end_of_text;         ///< One at which the model stops, if it stops at any.
};

SpecialTokens read_special_tokens(ModelFiles& files, const TokenizerFile& file, const Tokenizer& tokenizer);

/// Appends the "eos_token_id" of a config, which is one id or a list, less those that are there.
void add_stop_ids(const JsonView& config, std::vector<TokenId>& stop_ids);

} // namespace vernier
