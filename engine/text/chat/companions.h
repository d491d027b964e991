#pragma once

// The files beside a saved model, written so that other programs tokenize, prompt and stop as it was trained.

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

/// What a run gives each conversation that lacks it.
struct ChatDefaults {
    std::string system;
    std::string variables; ///< A JSON object, or empty.
};

/// What a model's last tuning was on, if Vernier did it: "chats" or "text". Otherwise empty.
std::string tuned_on(ModelFiles& files);

/// How a model has been trained to end a reply, and with which template.
struct TrainedChat {
    std::string template_text;
    bool is_own_template = false; ///< Whether it is in a file that is saved anyway.
    bool prints_eos = false;
    std::optional<TokenId> stop;
};

/// Those that a model tuned on text, or on chats, needs in place of its source's.
Companions changed_companions(ModelFiles& files, const SpecialTokens& special, const Tokenizer& tokenizer,
                              const std::optional<TrainedChat>& chat);

/// Those to save: `changed`, and else the source's, with `defaults` written into the template. If `pins_tokenizer`,
/// transformers is made to take tokenizer.json as it is, as Vernier does; a class like GPT2Tokenizer builds its own.
Companions companions_to_save(ModelFiles& files, Companions changed, const ChatDefaults& defaults, bool pins_tokenizer);

} // namespace vernier
