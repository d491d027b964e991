#include "engine/text/tokenizer/detokenizer.h"

#include <fmt/format.h>

namespace vernier {

Detokenizer::Detokenizer(const JsonView& spec) : decode_(read_token_decoder(spec["decoder"])) {
    for (const auto& [token, id] : spec["model"]["vocab"].members()) {
        spellings_[read_token_id(id)] = token;
    }
    for (const JsonView& token : spec["added_tokens"] ? spec["added_tokens"].items() : std::vector<JsonView>{}) {
        spellings_[read_token_id(token["id"])] = token["special"].boolean_or(false) ? "" : token["content"].text();
    }
}

std::string Detokenizer::decode(std::span<const TokenId> ids) const {
    std::vector<std::string> tokens;
    for (const TokenId id : ids) {
        if (const std::string_view token = spelling(id); !token.empty()) {
            tokens.emplace_back(token);
        }
    }
    return fmt::to_string(fmt::join(decode_(std::move(tokens)), ""));
}

std::string_view Detokenizer::spelling(TokenId id) const {
    const auto found = spellings_.find(id);
    return found == spellings_.end() ? std::string_view{} : found->second;
}

TextStream::TextStream(const Detokenizer& detokenizer, std::span<const TokenId> prompt)
    : detokenizer_(&detokenizer), ids_(prompt.begin(), prompt.end()), given_(ids_.size()) {}

std::string TextStream::add(TokenId id) {
    const std::string_view token = detokenizer_->spelling(id);
    if (token.empty()) {
        return {};
    }
    ids_.push_back(id);
    return fallback_byte(token) || pending_text().ends_with(replacement_character) ? std::string() : flush();
}

std::string TextStream::flush() {
    std::string text = pending_text();
    if (!detokenizer_->decode(std::span(ids_).subspan(given_)).empty()) {
        ids_.erase(ids_.begin(), ids_.begin() + static_cast<std::ptrdiff_t>(given_));
    }
    given_ = ids_.size();
    return text;
}

std::string TextStream::pending_text() const {
    const std::string before = detokenizer_->decode(std::span(ids_).first(given_));
    const std::string text = detokenizer_->decode(ids_);
    // Only a prompt can end among bytes whose reading the next ones change.
    return text.starts_with(before) ? text.substr(before.size())
                                    : detokenizer_->decode(std::span(ids_).subspan(given_));
}

} // namespace vernier
