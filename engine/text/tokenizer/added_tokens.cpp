#include "engine/text/tokenizer/added_tokens.h"

#include "engine/text/tokenizer/characters.h"
#include "engine/text/tokenizer/regex.h"

#include <algorithm>

namespace vernier {
namespace {

bool is_word(std::string_view character) {
    static const Regex word(R"([\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}])");
    return word.matches_whole(character);
}

} // namespace

void AddedTokens::add(AddedToken token) {
    if (token.content.empty()) {
        return;
    }
    longest_ = std::max(longest_, std::ssize(token.content));
    std::vector<AddedToken>& rivals = by_first_byte_[static_cast<unsigned char>(token.content[0])];
    const auto shorter = std::ranges::upper_bound(rivals, token.content.size(), std::greater{},
                                                  [](const AddedToken& rival) { return rival.content.size(); });
    rivals.insert(shorter, std::move(token));
}

const AddedToken* AddedTokens::longest_at(std::string_view text) const {
    for (const AddedToken& token : by_first_byte_[static_cast<unsigned char>(text[0])]) {
        if (text.starts_with(token.content)) {
            return &token;
        }
    }
    return nullptr;
}

void AddedTokens::split(std::string_view text, const std::function<void(std::string_view)>& on_text,
                        const std::function<void(TokenId, std::size_t end)>& on_token) const {
    std::size_t consumed = 0;
    for (std::size_t at = 0; at < text.size();) {
        const AddedToken* token = longest_at(text.substr(at));
        if (token == nullptr) {
            ++at;
            continue;
        }
        std::string_view before = text.substr(0, at);
        at += token->content.size();
        std::string_view after = text.substr(at);
        if (token->single_word && (is_word(last_character(before)) || is_word(first_character(after)))) {
            continue;
        }
        while (token->lstrip && before.size() > consumed && is_space(last_character(before))) {
            before.remove_suffix(last_character(before).size());
        }
        while (token->rstrip && is_space(first_character(after))) {
            after.remove_prefix(first_character(after).size());
        }
        if (before.size() > consumed) {
            on_text(before.substr(consumed));
        }
        on_token(token->id, at);
        consumed = text.size() - after.size();
    }
    if (consumed < text.size()) {
        on_text(text.substr(consumed));
    }
}

} // namespace vernier
