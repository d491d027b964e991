#include "engine/io/chat/encoder.h"

#include "engine/core/units.h"
#include "engine/io/text.h"

#include <fmt/format.h>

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

} // namespace

struct Encoder::TokenizerFile {
    explicit TokenizerFile(const fs::path& path) : text(read_text(path, 512 * mebibyte)), json(text, path.string()) {}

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

void Encoder::prepare_chat(Monitor& /*monitor*/) {
    throw bad_input("chat templates cannot be evaluated yet");
}

Encoded Encoder::conversation(const nlohmann::ordered_json& /*messages*/,
                              const nlohmann::ordered_json& /*tools*/) const {
    internal_fault("the chat is not prepared");
}

std::vector<TokenId> Encoder::prompt(const nlohmann::ordered_json& /*messages*/) const {
    internal_fault("the chat is not prepared");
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
