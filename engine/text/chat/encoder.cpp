#include "engine/text/chat/encoder.h"

#include "engine/core/strings.h"
#include "engine/text/chat/chat_format.h"
#include "engine/text/chat/template_source.h"
#include "engine/text/jinja/date.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

/// Goes up whenever the same files would be encoded otherwise.
constexpr int encoding_version = 2;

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

/// The ids at which the base stops when PEFT has loaded an adapter onto it.
std::vector<TokenId> stop_ids_of_base(ModelFiles& files) {
    std::vector<TokenId> ids;
    if (const std::optional<ModelText> file = files.base_file(generation_config_file)) {
        add_stop_ids(file->json().root(), ids);
    } else {
        add_stop_ids(model_config(files).root(), ids);
    }
    return ids;
}

bool is_reserved(const std::string& variable) {
    return variable == "messages" || variable == "tools" || variable == "add_generation_prompt";
}

jinja::Dict read_variables(const std::string& json, const jinja::Template& source) {
    jinja::Dict variables = jinja::Value::from_json(OrderedJson::parse(json.empty() ? "{}" : json)).dict();
    for (const auto& [name, value] : variables.entries()) {
        if (is_reserved(name.text()) || !source.mentions(name.text())) {
            throw bad_input("--template-var: {} has no variable '{}' that can be set", source.name(),
                            excerpt(name.text()));
        }
    }
    return variables;
}

/// A switch that the template lacks changes nothing, but words that it lacks a place for would be lost.
void require_used(const OrderedJson& variables, const jinja::Template& source) {
    for (const auto& [name, value] : variables.items()) {
        const bool has_words = (value.is_string() || value.is_structured()) && !says_nothing(value);
        if (is_reserved(name) || (has_words && !source.mentions(name))) {
            throw bad_input("chat_template_kwargs: {} has no variable '{}' that can be set; give a template that has "
                            "it, or --columns chat_template_kwargs=",
                            source.name(), excerpt(name));
        }
    }
}

} // namespace

Encoder::Encoder(ModelFiles& files, ChatOptions options, Monitor& monitor)
    : Encoder(TokenizerFile(files), files, std::move(options), monitor) {}

Encoder::Encoder(const TokenizerFile& file, ModelFiles& files, ChatOptions options, Monitor& monitor)
    : files_(&files),
      options_(std::move(options)),
      tokenizer_(file.json.root(), monitor),
      decode_(decoder_if_known(file.json.root()["decoder"])),
      special_(read_special_tokens(files, file, tokenizer_)),
      ingredients_(fmt::format("{} {} {}", encoding_version, hash_of(file.text), special_.end_of_text.value_or(-1))),
      was_tokenizer_completed_(file.was_completed) {}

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
    files_->require_known(chat_template_file);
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
    jinja::Template parsed(source.text, source.name);
    jinja::Dict variables = read_variables(options_.defaults.variables, parsed);
    if (parsed.mentions("strftime_now")) {
        date_ = options_.date.empty() ? jinja::today() : options_.date;
    }
    variables.set(jinja::date_variable, date_);
    chat_ = std::make_shared<ChatFormat>(std::move(parsed), special_, tokenizer_, variables, options_.defaults.system);
    has_tool_template_ = source.has_rival_for_tools;
    const std::optional<TokenId> stop = chat_->stop();
    trained_chat_ = {source.text, source.travels, chat_->source().mentions("eos_token"), stop};
    if (!stop) {
        monitor.warn(
            fmt::format("{}: a reply ends with none of the tokenizer's special tokens, so nothing marks where to stop",
                        source.name));
    } else if (options_.trains_adapter) {
        const std::vector<TokenId> ids = stop_ids_of_base(*files_);
        base_stop_ = ids.empty() || std::ranges::count(ids, *stop) > 0 ? std::nullopt : std::optional(ids.front());
    }
    ingredients_ +=
        to_text(Json::array({source.text, has_tool_template_, options_.defaults.system, options_.defaults.variables,
                             date_, base_stop_.value_or(-1), special_.by_name, special_.stop_ids}));
}

Companions Encoder::companions() const {
    return changed_companions(*files_, special_, tokenizer_, trained_chat_);
}

bool Encoder::stops_at_end_of_turn() const {
    return std::ranges::count(special_.stop_ids, end_of_turn().value_or(-1)) > 0;
}

const ChatFormat& Encoder::chat() const {
    ensure(chat_ != nullptr, "prepare_chat() comes first");
    return *chat_;
}

std::optional<TokenId> Encoder::end_of_turn() const {
    return chat().stop();
}

Encoded Encoder::conversation(Conversation conversation) const {
    if (has_tool_template_ && !conversation.tools.empty()) {
        throw bad_input("the model has another template for tools, named tool_use; give it with --chat-template");
    }
    require_used(conversation.variables, chat().source());
    conversation.supply_system(options_.defaults.system);
    const auto [text, replies, dropped_reasoning] = chat().transcript(conversation);
    std::vector<Index> marks;
    for (const ChatFormat::Reply& reply : replies) {
        marks.insert(marks.end(), {reply.span.begin, reply.span.end});
    }
    Encoded row{.ids = tokenizer_.encode_marked(text, marks), .dropped_reasoning = dropped_reasoning};
    row.labels.assign(row.ids.size(), Encoded::no_loss);
    for (std::size_t i = 0; i < marks.size(); i += 2) {
        for (Index at = marks[i]; at < marks[i + 1]; ++at) {
            row.labels[at] = row.ids[at];
        }
    }
    add_base_stop(row);
    return row;
}

/// After the last reply, where it takes the place of what nothing is learned from.
void Encoder::add_base_stop(Encoded& row) const {
    const auto last =
        std::find_if(row.labels.rbegin(), row.labels.rend(), [](TokenId id) { return id != Encoded::no_loss; });
    if (base_stop_ && last != row.labels.rend() && *last == end_of_turn()) {
        const Index length = row.labels.rend() - last;
        for (std::vector<TokenId>* tokens : {&row.ids, &row.labels}) {
            tokens->resize(length);
            tokens->push_back(*base_stop_);
        }
    }
}

std::vector<TokenId> Encoder::prompt(const std::string& question) const {
    Conversation conversation;
    conversation.add("user", question);
    std::vector<TokenId> ids;
    tokenizer_.encode_part(prompt_text(std::move(conversation)), true, ids);
    return ids;
}

std::string Encoder::prompt_text(Conversation conversation) const {
    conversation.supply_system(options_.defaults.system);
    return chat().prompt(conversation);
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
