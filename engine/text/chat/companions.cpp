#include "engine/text/chat/companions.h"

#include "engine/formats/gguf_tokenizer.h"
#include "engine/formats/text.h"
#include "engine/text/chat/template_source.h"
#include "engine/text/jinja/printing.h"
#include "engine/text/jinja/python_string.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

/// A template that prints `eos_token` needs one, or its replies would never end.
void name_stop_token(SpecialTokens& tokens, const Tokenizer& tokenizer) {
    if (tokens.end_of_text) {
        tokens.by_name.emplace("eos_token", tokenizer.spelling(*tokens.end_of_text));
    }
}

std::optional<TokenId> end_of_text(const SpecialTokens& tokens, const Tokenizer& tokenizer) {
    const auto named = tokens.by_name.find("eos_token");
    const std::optional<TokenId> eos = named == tokens.by_name.end() ? std::nullopt : tokenizer.find(named->second);
    if (eos && std::ranges::count(tokens.stop_ids, *eos) > 0) {
        return eos;
    }
    const auto known =
        std::ranges::find_if(tokens.stop_ids, [&](TokenId id) { return !tokenizer.spelling(id).empty(); });
    return known == tokens.stop_ids.end() ? eos : *known;
}

std::string file_text(const Json& content) {
    return to_text(content, 2) + "\n";
}

/// Empty if there is no such file.
std::string content_of(const Companions& companions, const std::string& name) {
    const auto found = companions.find(name);
    return found == companions.end() ? "" : TextDecoder(name).decode(found->second, true);
}

/// Leaves one that is given as an object as it is, since that may say more of it.
void name_token(Json& settings, const std::string& name, const std::string& content) {
    if (const Json& given = settings[name]; !(given.contains("content") && given["content"] == content)) {
        settings[name] = content;
    }
}

/// The model's generation_config.json with `stop` among its stop ids, unless transformers would stop there as it is.
std::optional<std::string> generation_config_with(TokenId stop, ModelFiles& files, const SpecialTokens& special) {
    const JsonDocument source = optional_json(files, generation_config_file);
    std::vector<TokenId> ids = source.root().members().empty() ? special.stop_ids : std::vector<TokenId>();
    add_stop_ids(source.root(), ids);
    if (std::ranges::count(ids, stop) > 0) {
        return std::nullopt;
    }
    ids = special.stop_ids;
    std::erase(ids, stop);
    ids.push_back(stop);
    Json config = source.root().raw();
    config["eos_token_id"] = ids;
    config.erase("_from_model_config"); // With that, transformers may take the ids from config.json again.
    return file_text(config);
}

// Each line of a template's prelude ends with a line break that Jinja drops, so the rest prints what it did.

std::string setting(std::string_view name, std::string_view value) {
    return fmt::format("{{%- set {} = {} %}}\n", name, value);
}

std::string prelude_of(const ChatDefaults& defaults) {
    std::string prelude;
    const auto variables = nlohmann::ordered_json::parse(defaults.variables.empty() ? "{}" : defaults.variables);
    for (const auto& [name, value] : variables.items()) {
        const std::string list = jinja::to_string(jinja::Values{jinja::Value::from_json(value)});
        prelude += setting(name, fmt::format("{0} if {0} is defined else {1}", name, list.substr(1, list.size() - 2)));
    }
    if (!defaults.system.empty()) {
        prelude += "{%- if not messages | selectattr('role', 'equalto', 'system') | list %}\n";
        prelude += setting("trained_system", jinja::quote_for_python(defaults.system));
        prelude += setting("messages", "[{'role': 'system', 'content': trained_system if messages[0].content is string "
                                       "else [{'type': 'text', 'text': trained_system}]}] + messages");
        prelude += "{%- endif %}\n";
    }
    return prelude;
}

/// transformers prefers the template's own file, and llama.cpp's converter the tokenizer's config, so both get it.
void settle_template(const JsonDocument& config, const ChatDefaults& defaults, Companions& companions, Json& settings) {
    const std::string prelude = prelude_of(defaults);
    std::string text = content_of(companions, chat_template_file);
    if (text.empty() && !prelude.empty()) {
        text = template_in(config, tokenizer_config_file).value_or(TemplateSource{}).text;
    }
    if (!text.empty()) {
        text.insert(0, text.starts_with(prelude) ? "" : prelude);
        settings["chat_template"] = companions[chat_template_file] = text;
    }
}

void pin_tokenizer(const TokenizerFile& file, Companions& companions, Json& settings) {
    if (file.was_completed) {
        companions["tokenizer.json"] = file.text;
    }
    settings["tokenizer_class"] = "PreTrainedTokenizerFast";
    settings.erase("auto_map");
    // What its class had supplied.
    for (const auto& [name, content] : file.named_tokens) {
        settings.emplace(name, content);
    }
    settings.emplace("model_input_names", Json::array({"input_ids", "attention_mask"}));
    if (file.pads_left) {
        settings.emplace("padding_side", "left");
    }
}

} // namespace

void add_stop_ids(const JsonView& config, std::vector<TokenId>& stop_ids) {
    const JsonView eos = config["eos_token_id"];
    if (!eos) {
        return;
    }
    for (const JsonView& item : eos.is_array() ? eos.items() : std::vector{eos}) {
        if (const TokenId id = read_token_id(item); std::ranges::count(stop_ids, id) == 0) {
            stop_ids.push_back(id);
        }
    }
}

SpecialTokens read_special_tokens(ModelFiles& files, const TokenizerFile& file, const Tokenizer& tokenizer) {
    SpecialTokens tokens{file.named_tokens};
    add_stop_ids(optional_json(files, generation_config_file).root(), tokens.stop_ids);
    const JsonDocument config = model_config(files);
    add_stop_ids(config.root(), tokens.stop_ids);
    add_stop_ids(config.root()["text_config"], tokens.stop_ids);
    tokens.end_of_text = end_of_text(tokens, tokenizer);
    name_stop_token(tokens, tokenizer);
    return tokens;
}

std::string tuned_on(ModelFiles& files) {
    return optional_json(files, tokenizer_config_file).root()[tuned_on_key].text_or("");
}

Companions changed_companions(ModelFiles& files, const SpecialTokens& special, const Tokenizer& tokenizer,
                              const std::optional<TrainedChat>& chat) {
    Companions changed;
    std::map<std::string, std::string> named = special.by_name;
    if (chat && !chat->is_own_template) {
        changed[chat_template_file] = chat->template_text;
    }
    if (chat && chat->stop) {
        if (const std::optional<std::string> config = generation_config_with(*chat->stop, files, special)) {
            changed[generation_config_file] = *config;
        }
        // llama.cpp and others stop at this token alone.
        const std::string stop(tokenizer.spelling(*chat->stop));
        if (!changed.empty() && std::exchange(named["eos_token"], stop) != stop && chat->prints_eos) {
            const auto old = special.by_name.find("eos_token");
            changed[chat_template_file] =
                setting("eos_token", jinja::quote_for_python(old == special.by_name.end() ? "" : old->second)) +
                chat->template_text;
        }
    }
    Json settings = optional_json(files, tokenizer_config_file).root().raw();
    Json legacy = optional_json(files, special_tokens_file).root().raw();
    for (const auto& [name, content] : named) {
        name_token(settings, name, content);
    }
    if (legacy.contains("eos_token") && named.contains("eos_token")) {
        name_token(legacy, "eos_token", named["eos_token"]);
        changed[special_tokens_file] = file_text(legacy);
    }
    settings[tuned_on_key] = chat ? "chats" : "text";
    changed[tokenizer_config_file] = file_text(settings);
    return changed;
}

Companions companions_to_save(ModelFiles& files, Companions changed, const ChatDefaults& defaults,
                              bool pins_tokenizer) {
    Companions all = std::move(changed);
    all.merge(files.read_companions());
    const JsonDocument config(all.contains(tokenizer_config_file) ? content_of(all, tokenizer_config_file) : "{}",
                              fmt::format("{}: {}", files.name(), tokenizer_config_file));
    Json settings = config.root().is_object() ? config.root().raw() : throw config.root().unexpected("an object");
    settle_template(config, defaults, all, settings);
    if (!settings.contains("chat_template") && all.contains("tokenizer.json")) {
        files.require_known(chat_template_file);
    }
    if (pins_tokenizer && all.contains("tokenizer.json")) {
        pin_tokenizer(TokenizerFile(files), all, settings);
    }
    if (settings != config.root().raw()) {
        all[tokenizer_config_file] = file_text(settings);
    }
    return all;
}

} // namespace vernier
