#pragma once

// The files beside a saved model, written so that other programs tokenize, prompt and stop as it was trained.

#include "engine/text/chat/special_tokens.h"

namespace vernier {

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
