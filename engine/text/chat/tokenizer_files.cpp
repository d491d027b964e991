#include "engine/text/chat/tokenizer_files.h"

#include "engine/core/strings.h"
#include "engine/text/tokenizer/bpe.h"
#include "engine/text/tokenizer/steps.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

using NamedTokens = std::map<std::string, std::string>;

/// What a tokenizer's class in transformers assumes where the files are silent.
struct TokenizerClass {
    std::string_view start; ///< Of its name, and of the model types that have it.
    NamedTokens tokens;
    bool pads_left;
};

TokenizerClass class_of(const JsonView& settings, const JsonView& config) {
    constexpr const char* end = "<|endoftext|>";
    const std::vector<TokenizerClass> classes{
        {"gpt2", {{"bos_token", end}, {"eos_token", end}, {"unk_token", end}}, false},
        {"llama", {{"bos_token", "<s>"}, {"eos_token", "</s>"}, {"unk_token", "<unk>"}}, true},
        {"qwen", {{"eos_token", end}, {"unk_token", end}, {"pad_token", end}}, false},
        {"gemma",
         {{"bos_token", "<bos>"}, {"eos_token", "<eos>"}, {"unk_token", "<unk>"}, {"pad_token", "<pad>"}},
         true}};
    const std::string name = lowercase(settings["tokenizer_class"].text_or(config["model_type"].text_or("")));
    const auto found =
        std::ranges::find_if(classes, [&](const TokenizerClass& each) { return name.starts_with(each.start); });
    return found == classes.end() ? TokenizerClass{} : *found;
}

/// A token is a string, or an AddedToken object.
const std::string& content_of(const JsonView& token) {
    return (token.is_text() ? token : token["content"]).text();
}

/// Keys like "add_bos_token" name none.
void add_named_tokens(const JsonView& config, NamedTokens& tokens) {
    for (const auto& [name, token] : config.members()) {
        if (name.ends_with("_token") && (token.is_text() || token.is_object())) {
            tokens.emplace(name, content_of(token));
        }
    }
}

NamedTokens read_named_tokens(const JsonView& settings, const JsonView& legacy) {
    NamedTokens tokens;
    // transformers lets the older file win, unless the newer lists the added tokens.
    if (!settings["added_tokens_decoder"]) {
        add_named_tokens(legacy, tokens);
    }
    add_named_tokens(settings, tokens);
    if (const JsonView extra = settings["extra_special_tokens"]; extra.is_object()) {
        add_named_tokens(extra, tokens);
    }
    add_named_tokens(legacy, tokens);
    return tokens;
}

/// The added tokens of a tokenizer.json, to which more are added as the tokenizers library adds them.
class AddedTokenList {
public:
    explicit AddedTokenList(const JsonView& spec) : vocabulary_(spec["model"]["vocab"]) {
        for (const JsonView& token : spec["added_tokens"] ? spec["added_tokens"].items() : std::vector<JsonView>{}) {
            places_[token["content"].text()] = tokens.size();
            tokens.push_back(token.raw());
            next_id_ = std::max<Index>(next_id_, read_token_id(token["id"]) + Index{1});
        }
        next_id_ = std::max(next_id_, vocabulary_.is_object() ? std::ssize(vocabulary_.raw()) : 0);
    }

    [[nodiscard]] bool knows(const std::string& content) const {
        return places_.contains(content) || in_vocabulary(content);
    }

    /// Returns its entry, which it leaves as it is if there is one.
    Json& add(const std::string& content, bool is_special) {
        const auto [place, is_new] = places_.emplace(content, tokens.size());
        if (is_new) {
            tokens.push_back({{"id", in_vocabulary(content) ? vocabulary_[content].raw() : Json(next_id_++)},
                              {"content", content},
                              {"single_word", false},
                              {"lstrip", false},
                              {"rstrip", false},
                              {"normalized", !is_special},
                              {"special", is_special}});
        }
        return tokens[place->second];
    }

    Json tokens = Json::array();

private:
    [[nodiscard]] bool in_vocabulary(const std::string& content) const {
        return vocabulary_.is_object() && vocabulary_[content].exists();
    }

    JsonView vocabulary_;
    std::map<std::string, std::size_t> places_;
    Index next_id_ = 0;
};

/// In the order of their ids.
void add_listed_tokens(const JsonView& decoder, AddedTokenList& list) {
    std::map<Index, JsonView> by_id;
    for (const auto& [id, token] : decoder.members()) {
        by_id.emplace(whole_number(id).value_or(0), token);
    }
    for (const auto& [id, token] : by_id) {
        Json& entry = list.add(token["content"].text(), token["special"].boolean_or(false));
        for (const char* flag : {"single_word", "lstrip", "rstrip", "normalized", "special"}) {
            if (token[flag]) {
                entry[flag] = token[flag].boolean();
            }
        }
    }
}

/// From added_tokens.json, which came before that list.
void add_numbered_tokens(const JsonView& ids, const NamedTokens& named, AddedTokenList& list) {
    std::map<Index, std::string> by_id;
    for (const auto& [content, id] : ids.members()) {
        by_id.emplace(id.integer(), content);
    }
    for (const auto& [id, content] : by_id) {
        list.add(content, std::ranges::count(named, content, &NamedTokens::value_type::second) > 0);
    }
}

void add_special_tokens(const JsonView& settings, const NamedTokens& named, AddedTokenList& list) {
    for (const auto& [name, content] : named) {
        if (!content.empty()) {
            list.add(content, true);
        }
    }
    for (const char* key : {"additional_special_tokens", "extra_special_tokens"}) {
        for (const JsonView& token : settings[key].is_array() ? settings[key].items() : std::vector<JsonView>{}) {
            list.add(content_of(token), true);
        }
    }
}

/// Llama 2's file puts a space after every special token. Its class in transformers does so only if it is `legacy`.
void correct_llama_spaces(const JsonView& spec, const JsonView& settings, Json& changes) {
    const std::vector<JsonView> steps = steps_of(spec["normalizer"], "normalizers");
    if (settings["tokenizer_class"].text_or("").starts_with("LlamaTokenizer") &&
        !settings["legacy"].boolean_or(false) &&
        std::ranges::any_of(steps, [](const JsonView& step) { return step["type"].text() == "Prepend"; })) {
        changes["normalizer"] = nullptr;
        changes["pre_tokenizer"] = {
            {"type", "Metaspace"},
            {"replacement", "▁"},
            {"prepend_scheme", settings["add_prefix_space"].boolean_or(true) ? "first" : "never"},
            {"split", false}};
    }
}

} // namespace

JsonDocument optional_json(ModelFiles& files, const std::string& name) {
    const std::optional<ModelText> file = files.optional_file(name);
    return file ? file->json() : JsonDocument("{}", name);
}

JsonDocument model_config(ModelFiles& files) {
    return files.is_lone_config() ? JsonDocument::load(files.config()) : optional_json(files, "config.json");
}

TokenizerFile::TokenizerFile(ModelFiles& files) : TokenizerFile(files.tokenizer(), files) {}

TokenizerFile::TokenizerFile(ModelText stored, ModelFiles& files)
    : name(std::move(stored.name)), text(std::move(stored.text)), json(text, name), stored_bytes(std::ssize(text)) {
    const JsonDocument document = optional_json(files, tokenizer_config_file);
    files.require_known(tokenizer_config_file);
    const JsonView settings = document.root();
    named_tokens = read_named_tokens(settings, optional_json(files, special_tokens_file).root());

    AddedTokenList list(json.root());
    const Json before = list.tokens;
    if (settings["added_tokens_decoder"]) {
        add_listed_tokens(settings["added_tokens_decoder"], list);
    } else {
        add_numbered_tokens(optional_json(files, "added_tokens.json").root(), named_tokens, list);
    }
    const TokenizerClass kind = class_of(settings, model_config(files).root());
    pads_left = kind.pads_left;
    for (const auto& [key, content] : kind.tokens) {
        if (!settings[key].exists() && list.knows(content)) {
            named_tokens.emplace(key, content);
        }
    }
    add_special_tokens(settings, named_tokens, list);
    for (const std::string& token : files.added_tokens) {
        // Programs leave a token that is marked special out of a reply, and these are for the model to write.
        Json& entry = list.add(token, false);
        entry["normalized"] = false;
        added_ids.push_back(entry["id"]);
    }

    Json changes = list.tokens == before ? Json::object() : Json{{"added_tokens", std::move(list.tokens)}};
    correct_llama_spaces(json.root(), settings, changes);
    was_completed = !changes.empty();
    if (was_completed) {
        Json spec = json.root().raw();
        spec.update(changes);
        text = to_text(spec);
        json = JsonDocument(text, name);
    }
}

} // namespace vernier
