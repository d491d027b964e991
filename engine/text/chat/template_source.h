#pragma once

#include "engine/hub/model_files.h"
#include "engine/text/tokenizer/tokenizer.h"

namespace vernier {

inline constexpr const char* chat_template_file = "chat_template.jinja";

struct TemplateSource {
    std::string name; ///< For messages.
    std::string text;
    bool has_rival_for_tools = false; ///< Whether transformers takes another for a conversation with tools.
    bool travels = false;             ///< Whether it is in a file that an export copies anyway.
};

/// The `chat_template` of a config, which is a template or a list of named ones. `name` is the config's.
std::optional<TemplateSource> template_in(const JsonDocument& config, std::string_view name);
TemplateSource read_template_file(const fs::path& path);
/// Where transformers looks, in its order.
std::optional<TemplateSource> find_model_template(ModelFiles& files);
/// "User: ..." and "Assistant: ...", for a model that has none. It spells its special tokens out, so it needs no other
/// file.
TemplateSource plain_template(const Tokenizer& tokenizer, TokenId stop);

} // namespace vernier
