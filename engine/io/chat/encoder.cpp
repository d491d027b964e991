#include "engine/io/chat/encoder.h"

#include "engine/io/chat/chat_format.h"
#include "engine/io/chat/conversation.h"
#include "engine/io/chat/template_source.h"
#include "engine/io/limits.h"
#include "engine/io/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

/// Goes up whenever the same files would be encoded otherwise.
constexpr int encoding_version = 1;

std::string hash_of(std::string_view text) {
    return fmt::format("{:016x}", std::hash<std::string_view>{}(text));
}

/// Showing tokens is no reason to refuse a tokenizer.
TokenDecoder decoder_if_known(const JsonView& spec) {
    try {
        return spec ? read_token_decoder(spec) : nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

/// The model's generation_config.json with `stop` among its stop ids, unless transformers would stop there as it is.
std::optional<std::string> generation_config_with(TokenId stop, ModelFiles& files, const SpecialTokens& special) {
    const JsonDocument source = optional_json(files, "generation_config.json");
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
    return to_text(config, 2) + "\n";
}

} // namespace

struct Encoder::TokenizerFile {
    explicit TokenizerFile(const fs::path& path)
        : text(read_text(path, limits::json_file)), json(text, path.string()) {}

    std::string text;
    JsonDocument json;
};

Encoder::Encoder(ModelFiles& files, ChatOptions options, Monitor& monitor)
    : Encoder(TokenizerFile(files.tokenizer()), files, std::move(options), monitor) {}

Encoder::Encoder(const TokenizerFile& file, ModelFiles& files, ChatOptions options, Monitor& monitor)
    : files_(&files),
      options_(std::move(options)),
      tokenizer_(file.json.root(), monitor),
      decode_(decoder_if_known(file.json.root()["decoder"])),
      special_(read_special_tokens(files, tokenizer_)),
      ingredients_(fmt::format("{} {} {}", encoding_version, hash_of(file.text), special_.end_of_text.value_or(-1))) {}

std::vector<TokenId> Encoder::begin_text(std::string_view text) const {
    const std::span<const TokenId> prefix = tokenizer_.prefix();
    std::vector<TokenId> ids;
    tokenizer_.encode_part(text, true, ids);
    if (!std::ranges::equal(prefix, std::span(ids).first(std::min(prefix.size(), ids.size())))) {
        ids.insert(ids.begin(), prefix.begin(), prefix.end()); // A text that was formatted beforehand has its own.
    }
    return ids;
}

Encoded Encoder::end_text(std::vector<TokenId> ids, Index first_target) const {
    ids.insert(ids.end(), tokenizer_.suffix().begin(), tokenizer_.suffix().end());
    if (special_.end_of_text && (std::ssize(ids) == first_target || ids.back() != *special_.end_of_text)) {
        ids.push_back(*special_.end_of_text);
    }
    Encoded row{ids, std::move(ids)};
    std::fill_n(row.labels.begin(), first_target, Encoded::no_loss);
    return row;
}

Encoded Encoder::document(std::string_view text) const {
    return end_text(begin_text(text), 0);
}

Encoded Encoder::completion(std::string_view prompt, std::string_view completion) const {
    std::vector<TokenId> ids = begin_text(prompt);
    const Index first_target = std::ssize(ids);
    tokenizer_.encode_part(completion, prompt.empty(), ids);
    return end_text(std::move(ids), first_target);
}

TemplateSource Encoder::choose_template(Monitor& monitor) {
    if (!options_.template_file.empty()) {
        return read_template_file(options_.template_file);
    }
    if (std::optional<TemplateSource> own = find_model_template(*files_)) {
        return std::move(*own);
    }
    if (!special_.end_of_text || !tokenizer_.is_added(*special_.end_of_text)) {
        throw bad_input(
            "{}: there is no chat template, and no special eos_token to end a turn with; give --chat-template",
            files_->name());
    }
    monitor.warn(fmt::format("{} has no chat template, so a plain one is used: \"User: ...\" and \"Assistant: ...\"; "
                             "--chat-template gives another",
                             files_->name()));
    return plain_template(tokenizer_, *special_.end_of_text);
}

void Encoder::prepare_chat(Monitor& monitor) {
    if (chat_) {
        return;
    }
    const TemplateSource source = choose_template(monitor);
    chat_ =
        std::make_shared<ChatFormat>(jinja::Template(source.text, source.name), special_, tokenizer_, options_.system);
    has_tool_template_ = source.has_rival_for_tools;

    if (!source.travels) {
        companions_[chat_template_file] = source.text;
    }
    if (const std::optional<TokenId> stop = chat_->stop(); !stop) {
        monitor.warn(
            fmt::format("{}: a reply ends with none of the tokenizer's special tokens, so nothing marks where to stop",
                        source.name));
    } else if (const std::optional<std::string> config = generation_config_with(*stop, *files_, special_)) {
        companions_["generation_config.json"] = *config;
    }
    ingredients_ +=
        to_text(Json::array({source.text, has_tool_template_, options_.system, special_.by_name, special_.stop_ids}));
}

const ChatFormat& Encoder::chat() const {
    ensure(chat_ != nullptr, "prepare_chat() comes first");
    return *chat_;
}

std::optional<TokenId> Encoder::end_of_turn() const {
    return chat().stop();
}

Encoded Encoder::conversation(const nlohmann::ordered_json& messages, const nlohmann::ordered_json& tools) const {
    if (has_tool_template_ && !tools.is_null()) {
        throw bad_input("the model has another template for tools, named tool_use; give it with --chat-template");
    }
    const auto [text, replies] = chat().transcript(read_messages(messages, options_.system), read_tools(tools));
    std::vector<Index> marks;
    for (const jinja::Span reply : replies) {
        marks.insert(marks.end(), {reply.begin, reply.end});
    }
    Encoded row{tokenizer_.encode_marked(text, marks)};
    row.labels.assign(row.ids.size(), Encoded::no_loss);
    for (std::size_t i = 0; i < marks.size(); i += 2) {
        for (Index at = marks[i]; at < marks[i + 1]; ++at) {
            row.labels[at] = row.ids[at];
        }
    }
    return row;
}

std::vector<TokenId> Encoder::prompt(const nlohmann::ordered_json& messages) const {
    std::vector<TokenId> ids;
    tokenizer_.encode_part(chat().prompt(read_messages(messages, options_.system)), true, ids);
    return ids;
}

std::vector<std::string> Encoder::pieces(std::span<const TokenId> ids) const {
    std::vector<std::string> texts;
    for (const TokenId id : ids) {
        std::string text(tokenizer_.spelling(id));
        if (decode_ && !tokenizer_.is_added(id)) {
            // A decoder may strip the start of a text, so the token comes second.
            text = fmt::to_string(fmt::join(decode_({"a", text}), ""));
            text.erase(0, text.starts_with('a') ? 1 : 0);
        }
        texts.push_back(std::move(text));
    }
    return texts;
}

std::string Encoder::fingerprint() const {
    return hash_of(ingredients_);
}

} // namespace vernier
