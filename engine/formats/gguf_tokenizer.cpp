#include "engine/formats/gguf_tokenizer.h"

#include "engine/core/strings.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <unordered_map>

namespace vernier {
namespace {

enum class TokenType : std::uint8_t { Normal = 1, Unknown, Control, UserDefined, Unused, Byte };

constexpr std::string_view space_mark = "▁";

/// How a byte-level tokenizer cuts a text into words, which GGUF has only a name for.
struct WordRules {
    std::vector<std::string_view> names; ///< The first is written.
    bool isolates_digits = false;
    std::string pattern; ///< Empty for GPT-2's.
    bool ignores_merges = false;

    bool operator==(const WordRules& other) const {
        return isolates_digits == other.isolates_digits && pattern == other.pattern &&
               ignores_merges == other.ignores_merges;
    }
};

std::vector<WordRules> known_word_rules() {
    const auto with_digits = [](std::string_view digits) {
        return fmt::format(R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|{})"
                           R"(| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)",
                           digits);
    };
    const auto by_case = [](std::string_view ending, std::string_view digits) {
        return fmt::format(
            R"({0}{1}*{2}+{3}|{0}{1}+{2}*{3}|{4}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)",
            R"([^\r\n\p{L}\p{N}]?)", R"([\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}])", R"([\p{Ll}\p{Lm}\p{Lo}\p{M}])", ending,
            digits);
    };
    const std::string with_marks = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N})"
                                   R"(| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
    return {{{"gpt-2", "phi-2", "mpt", "olmo"}},
            {{"smollm", "starcoder", "refact", "command-r", "exaone"}, true},
            {{"llama-bpe", "llama3", "llama-v3", "lfm2"}, false, with_digits(R"(\p{N}{1,3})"), true},
            {{"dbrx", "smaug-bpe"}, false, with_digits(R"(\p{N}{1,3})")},
            {{"qwen2", "deepseek-r1-qwen", "stablelm2"}, false, with_digits(R"(\p{N})")},
            {{"qwen35"}, false, with_marks},
            {{"gpt-4o"}, false, by_case("(?i:'s|'t|'re|'ve|'m|'ll|'d)?", R"(\p{N}{1,3})")},
            {{"tekken"}, false, by_case("", R"(\p{N})"), true}};
}

constexpr std::array<std::pair<const char*, const char*>, 4> named_tokens{
    {{"bos_token", "bos"}, {"eos_token", "eos"}, {"unk_token", "unknown"}, {"pad_token", "padding"}}};
constexpr std::array stop_kinds{"eos", "eot", "eom"};

std::string ggml_key(std::string_view name) {
    return fmt::format("tokenizer.ggml.{}", name);
}

std::string id_key(std::string_view kind) {
    return ggml_key(fmt::format("{}_token_id", kind));
}

Json byte_level(bool uses_pattern) {
    return {{"type", "ByteLevel"}, {"add_prefix_space", false}, {"trim_offsets", true}, {"use_regex", uses_pattern}};
}

Json replacing(std::string_view what, std::string_view with) {
    return {{"type", "Replace"}, {"pattern", {{"String", what}}}, {"content", with}};
}

class VocabularyReader {
public:
    explicit VocabularyReader(const JsonView& metadata) : metadata_(metadata) {
        for (const JsonView& token : key("tokens").items()) {
            tokens_.push_back(token.text());
            ids_.emplace(tokens_.back(), std::ssize(tokens_) - 1);
        }
        types_ = key("token_type") ? key("token_type").integers() : std::vector<Index>(tokens_.size(), 1);
        require_one_each(key("token_type"), types_.size());
    }

    [[nodiscard]] Json tokenizer() const {
        Json spec{{"version", "1.0"}, {"added_tokens", added_tokens()}, {"model", {{"type", "BPE"}, {"vocab", ids_}}}};
        const std::string& model = key("model").text();
        if (model == "gpt2") {
            add_byte_level(spec);
        } else if (model == "llama" || model == "gemma4") {
            add_sentence_piece(spec, model == "llama");
        } else {
            throw key("model").unexpected("gpt2, llama or gemma4, which are the tokenizers that Vernier has");
        }
        add_post_processor(spec, model != "gpt2" || spec["model"]["ignore_merges"] == true);
        return spec;
    }

    [[nodiscard]] Json settings() const {
        Json all{{"tokenizer_class", "PreTrainedTokenizerFast"}};
        for (const auto& [name, kind] : named_tokens) {
            if (const std::optional<Index> id = id_of(kind)) {
                all[name] = tokens_[*id];
            }
        }
        if (const JsonView data = metadata_[gguf_tuned_on_key]) {
            all[tuned_on_key] = data.text();
        }
        return all;
    }

    /// llama.cpp also stops at a few tokens that it knows by their spelling, so files often do not name those.
    [[nodiscard]] std::vector<Index> stop_ids() const {
        std::vector<Index> ids;
        for (const char* kind : stop_kinds) {
            if (const std::optional<Index> id = id_of(kind)) {
                ids.push_back(*id);
            }
        }
        const std::string chat = metadata_[gguf_template_key].text_or("");
        for (const char* spelling : {"<|im_end|>", "<|eot_id|>", "<|end|>", "<end_of_turn>", "<turn|>"}) {
            const auto found = ids_.find(spelling);
            if (found != ids_.end() && chat.find(spelling) != std::string::npos &&
                std::ranges::count(ids, found->second) == 0) {
                ids.push_back(found->second);
            }
        }
        return ids;
    }

private:
    [[nodiscard]] JsonView key(std::string_view name) const { return metadata_[ggml_key(name)]; }
    [[nodiscard]] bool is(Index id, TokenType type) const { return types_[id] == static_cast<Index>(type); }

    [[nodiscard]] std::optional<Index> id_of(std::string_view kind) const {
        const JsonView id = metadata_[id_key(kind)];
        return id ? std::optional(id.integer(0, std::ssize(tokens_) - 1)) : std::nullopt;
    }

    void require_one_each(const JsonView& list, std::size_t length) const {
        if (length != tokens_.size()) {
            throw list.error(fmt::format("there are {} for {} tokens", length, tokens_.size()));
        }
    }

    [[nodiscard]] Json added_tokens() const {
        Json added = Json::array();
        for (Index id = 0; id < std::ssize(tokens_); ++id) {
            const bool is_special = is(id, TokenType::Control) || is(id, TokenType::Unknown);
            if ((is_special || is(id, TokenType::UserDefined)) && !tokens_[id].empty() && ids_.at(tokens_[id]) == id) {
                added.push_back({{"id", id},
                                 {"content", tokens_[id]},
                                 {"single_word", false},
                                 {"lstrip", false},
                                 {"rstrip", false},
                                 {"normalized", false},
                                 {"special", is_special}});
            }
        }
        return added;
    }

    void add_byte_level(Json& spec) const {
        const std::vector<WordRules> known = known_word_rules();
        const std::string name =
            key("pre").text_or(metadata_["general.architecture"].text_or("") == "gpt2" ? "gpt-2" : "");
        const auto rules = std::ranges::find_if(
            known, [&](const WordRules& each) { return std::ranges::count(each.names, name) > 0; });
        if (rules == known.end()) {
            throw key("pre").unexpected("a pre-tokenizer that Vernier has, like gpt-2, smollm, llama-bpe or qwen2");
        }
        Json steps = Json::array();
        if (rules->isolates_digits) {
            steps.push_back({{"type", "Digits"}, {"individual_digits", true}});
        }
        if (!rules->pattern.empty()) {
            steps.push_back({{"type", "Split"},
                             {"pattern", {{"Regex", rules->pattern}}},
                             {"behavior", "Isolated"},
                             {"invert", false}});
        }
        steps.push_back(byte_level(rules->pattern.empty()));
        spec["pre_tokenizer"] = {{"type", "Sequence"}, {"pretokenizers", steps}};
        spec["decoder"] = byte_level(true);
        spec["model"].update({{"merges", listed_merges()}, {"ignore_merges", rules->ignores_merges}});
    }

    void add_sentence_piece(Json& spec, bool has_scores) const {
        Json normalizers = Json::array({replacing(" ", space_mark)});
        Json decoders{replacing(space_mark, " "), {{"type", "ByteFallback"}}, {{"type", "Fuse"}}};
        if (key("add_space_prefix").boolean_or(has_scores)) {
            normalizers.insert(normalizers.begin(), Json{{"type", "Prepend"}, {"prepend", space_mark}});
            decoders.push_back({{"type", "Strip"}, {"content", " "}, {"start", 1}, {"stop", 0}});
        }
        spec["normalizer"] = {{"type", "Sequence"}, {"normalizers", normalizers}};
        spec["decoder"] = {{"type", "Sequence"}, {"decoders", decoders}};
        spec["model"].update({{"merges", has_scores ? merges_by_score() : listed_merges()}, {"byte_fallback", true}});
    }

    [[nodiscard]] const Json& listed_merges() const {
        return key("merges").is_array() ? key("merges").raw() : throw key("merges").unexpected("a list of merges");
    }

    /// SentencePiece joins whichever neighbours make the token with the highest score.
    [[nodiscard]] Json merges_by_score() const {
        constexpr std::size_t longest_piece = 128;
        std::vector<std::pair<double, Index>> order;
        for (const JsonView& score : key("scores").items()) {
            order.emplace_back(score ? -score.number() : HUGE_VAL, std::ssize(order));
        }
        require_one_each(key("scores"), order.size());
        std::ranges::sort(order);
        Json merges = Json::array();
        for (const auto& [score, id] : order) {
            const std::string_view token = tokens_[id];
            for (std::size_t cut = 1; is(id, TokenType::Normal) && cut < token.size() && token.size() <= longest_piece;
                 ++cut) {
                if (!continues_character(token[cut]) && ids_.contains(token.substr(0, cut)) &&
                    ids_.contains(token.substr(cut))) {
                    merges.push_back(Json::array({token.substr(0, cut), token.substr(cut)}));
                }
            }
        }
        return merges;
    }

    void add_post_processor(Json& spec, bool usually_adds_bos) const {
        Json parts = Json::array();
        Json special = Json::object();
        const auto add = [&](const char* kind, bool usually) {
            if (const std::optional<Index> id = id_of(kind);
                id && key(fmt::format("add_{}_token", kind)).boolean_or(usually)) {
                const std::string_view token = tokens_[*id];
                parts.push_back({{"SpecialToken", {{"id", token}, {"type_id", 0}}}});
                special[std::string(token)] = {{"id", token}, {"ids", {*id}}, {"tokens", {token}}};
            }
        };
        add("bos", usually_adds_bos);
        parts.push_back({{"Sequence", {{"id", "A"}, {"type_id", 0}}}});
        add("eos", false);
        Json pair = parts;
        pair.push_back({{"Sequence", {{"id", "B"}, {"type_id", 1}}}});
        spec["post_processor"] = {
            {"type", "TemplateProcessing"}, {"single", parts}, {"pair", pair}, {"special_tokens", special}};
    }

    JsonView metadata_;
    std::vector<std::string_view> tokens_;
    std::unordered_map<std::string_view, Index> ids_;
    std::vector<Index> types_;
};

/// A stage itself, or what its Sequence lists.
std::vector<JsonView> listed_steps(const JsonView& stage, std::string_view key) {
    return stage[key] ? stage[key].items() : std::vector(stage ? 1 : 0, stage);
}

class VocabularyWriter {
public:
    explicit VocabularyWriter(const GgufVocabulary& vocabulary)
        : vocabulary_(&vocabulary), spec_(vocabulary.tokenizer), types_(vocabulary.rows, TokenType::Unused) {
        for (Index id = 0; id < vocabulary.rows; ++id) {
            tokens_.push_back(fmt::format("[PAD{}]", id));
        }
        const bool has_bytes = spec_["model"]["byte_fallback"].boolean_or(false);
        for (const auto& [token, id] : spec_["model"]["vocab"].members()) {
            set(id.integer(), token,
                has_bytes && token.size() == 6 && token.starts_with("<0x") ? TokenType::Byte : TokenType::Normal);
        }
        for (const JsonView& token : spec_["added_tokens"] ? spec_["added_tokens"].items() : std::vector<JsonView>{}) {
            const std::string& content = token["content"].text();
            const Index id = token["id"].integer();
            if (token["special"].boolean_or(false) || std::ranges::count(vocabulary.stop_ids, id) > 0) {
                set(id, content, TokenType::Control);
            } else { // Runs of spaces are reached by merges.
                set(id, content, content.starts_with(space_mark) ? TokenType::Normal : TokenType::UserDefined);
            }
        }
        has_bytes ? add_sentence_piece() : add_byte_level();
        add_special_ids();
        keys[ggml_key("tokens")] = tokens_;
        keys[ggml_key("token_type")] = types_;
    }

    Json keys;

private:
    /// The model can neither read nor write a token beyond its rows.
    void set(Index id, std::string_view token, TokenType type) {
        if (id < vocabulary_->rows) {
            tokens_[id] = token;
            types_[id] = type;
        }
    }

    [[nodiscard]] std::vector<std::string> merges() const {
        std::vector<std::string> all;
        for (const JsonView& merge : spec_["model"]["merges"].items()) {
            all.push_back(merge.is_text() ? merge.text()
                                          : merge.items().at(0).text() + " " + merge.items().at(1).text());
        }
        return all;
    }

    void add_byte_level() {
        WordRules own{.ignores_merges = spec_["model"]["ignore_merges"].boolean_or(false)};
        bool is_byte_level = false;
        for (const JsonView& step : listed_steps(spec_["pre_tokenizer"], "pretokenizers")) {
            const std::string& type = step["type"].text();
            own.isolates_digits = own.isolates_digits || type == "Digits";
            own.pattern += type == "Split" ? step["pattern"]["Regex"].text_or("?") : "";
            is_byte_level = type == "ByteLevel";
        }
        const std::vector<WordRules> known = known_word_rules();
        const auto rules = std::ranges::find(known, own);
        if (rules == known.end() || !is_byte_level) {
            throw spec_["pre_tokenizer"].error(
                "GGUF has no name for this way to cut words, and llama.cpp would make other tokens");
        }
        keys = {{ggml_key("model"), "gpt2"}, {ggml_key("pre"), rules->names.front()}, {ggml_key("merges"), merges()}};
    }

    /// A token's score is higher the earlier a merge makes it.
    void add_sentence_piece() {
        const std::vector<std::string> listed = merges();
        std::unordered_map<std::string, double> by_token;
        for (std::string merge : listed) {
            by_token.emplace(merge.erase(merge.find(' '), 1), -static_cast<double>(by_token.size()));
        }
        std::vector<double> scores(tokens_.size());
        std::ranges::transform(tokens_, scores.begin(), [&](const std::string& token) {
            const auto found = by_token.find(token);
            return found != by_token.end() ? found->second : -static_cast<double>(by_token.size());
        });
        const auto has = [&](const char* stage, const char* list, std::string_view type) {
            return std::ranges::any_of(listed_steps(spec_[stage], list), [&](const JsonView& step) {
                return step["type"].text() == type && step["prepend_scheme"].text_or("") != "never";
            });
        };
        keys = {{ggml_key("model"), vocabulary_->is_gemma4 ? "gemma4" : "llama"},
                {ggml_key("scores"), scores},
                {ggml_key("add_space_prefix"),
                 has("normalizer", "normalizers", "Prepend") || has("pre_tokenizer", "pretokenizers", "Metaspace")}};
        if (vocabulary_->is_gemma4) {
            keys[ggml_key("merges")] = listed;
        }
    }

    void add_special_ids() {
        std::map<std::string, Index> ids;
        for (const auto& [name, kind] : named_tokens) {
            if (const auto found = vocabulary_->named.find(name); found != vocabulary_->named.end()) {
                ids[kind] = found->second;
            }
        }
        for (const auto& [kind, around] :
             {std::pair("bos", &vocabulary_->prefix), std::pair("eos", &vocabulary_->suffix)}) {
            keys[ggml_key(fmt::format("add_{}_token", kind))] = !around->empty();
            if (!around->empty()) {
                ids[kind] = around->front();
            }
        }
        for (const Index stop : vocabulary_->stop_ids) {
            const auto* place = std::ranges::find_if(
                stop_kinds, [&](const char* kind) { return !ids.contains(kind) || ids[kind] == stop; });
            if (place != stop_kinds.end()) {
                ids[*place] = stop;
            }
        }
        for (const auto& [kind, id] : ids) {
            if (id < vocabulary_->rows) {
                keys[id_key(kind)] = id;
            }
        }
    }

    const GgufVocabulary* vocabulary_;
    JsonView spec_;
    std::vector<std::string> tokens_;
    std::vector<TokenType> types_;
};

} // namespace

std::map<std::string, std::string> tokenizer_files_of(const JsonView& metadata) {
    std::map<std::string, std::string> files;
    if (const JsonView chat = metadata[gguf_template_key]) {
        files["chat_template.jinja"] = chat.text();
    }
    if (metadata[ggml_key("tokens")]) {
        const VocabularyReader reader(metadata);
        files["tokenizer.json"] = to_text(reader.tokenizer());
        files["tokenizer_config.json"] = to_text(reader.settings(), 2) + "\n";
        files["generation_config.json"] = to_text({{"eos_token_id", reader.stop_ids()}}, 2) + "\n";
    }
    return files;
}

Json tokenizer_keys(const GgufVocabulary& vocabulary) {
    return VocabularyWriter(vocabulary).keys;
}

} // namespace vernier
