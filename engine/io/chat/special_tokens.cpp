#include "engine/io/chat/special_tokens.h"

#include <algorithm>

namespace vernier {
namespace {

/// A token is a string, or an AddedToken object. Keys like "add_bos_token" hold neither.
void add_named_tokens(const JsonView& config, std::map<std::string, std::string>& tokens) {
    for (const auto& [name, token] : config.members()) {
        if (name.ends_with("_token") && (token.is_text() || token.is_object())) {
            tokens.emplace(name, (token.is_text() ? token : token["content"]).text());
        }
    }
}

void add_tokens_by_id(const JsonView& config, const Tokenizer& tokenizer, std::map<std::string, std::string>& tokens) {
    for (const std::string name : {"bos_token", "eos_token"}) {
        JsonView id = config[name + "_id"];
        if (id.is_array() && !id.items().empty()) {
            id = id.items().front();
        }
        if (id && !id.is_array() && id.number() >= 0 && !tokenizer.spelling(read_token_id(id)).empty()) {
            tokens.emplace(name, tokenizer.spelling(read_token_id(id)));
        }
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

} // namespace

JsonDocument optional_json(ModelFiles& files, const std::string& name) {
    const std::optional<fs::path> path = files.optional_file(name);
    return path ? JsonDocument::load(*path) : JsonDocument("{}", name);
}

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

SpecialTokens read_special_tokens(ModelFiles& files, const Tokenizer& tokenizer) {
    SpecialTokens tokens;
    const JsonDocument settings = optional_json(files, "tokenizer_config.json");
    const JsonDocument legacy = optional_json(files, "special_tokens_map.json");
    // transformers lets the older file win, unless the newer lists the added tokens.
    if (!settings.root()["added_tokens_decoder"]) {
        add_named_tokens(legacy.root(), tokens.by_name);
    }
    add_named_tokens(settings.root(), tokens.by_name);
    if (const JsonView extra = settings.root()["extra_special_tokens"]; extra.is_object()) {
        add_named_tokens(extra, tokens.by_name);
    }
    add_named_tokens(legacy.root(), tokens.by_name);

    add_stop_ids(optional_json(files, "generation_config.json").root(), tokens.stop_ids);
    const JsonDocument config =
        files.is_lone_config() ? JsonDocument::load(files.config()) : optional_json(files, "config.json");
    for (const JsonView& level : {config.root(), config.root()["text_config"]}) {
        add_tokens_by_id(level, tokenizer, tokens.by_name);
        add_stop_ids(level, tokens.stop_ids);
    }
    tokens.end_of_text = end_of_text(tokens, tokenizer);
    return tokens;
}

} // namespace vernier
