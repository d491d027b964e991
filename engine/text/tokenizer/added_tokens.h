#pragma once

#include "engine/text/tokenizer/bpe.h"

#include <array>
#include <functional>

namespace vernier {

struct AddedToken {
    std::string content;
    TokenId id;
    bool single_word; ///< Not next to a word character.
    bool lstrip;      ///< Swallows the white space before it.
    bool rstrip;
};

/// Finds added tokens in text, leftmost and then longest.
class AddedTokens {
public:
    void add(AddedToken token);

    /// Hands on the tokens and the non-empty texts between them, in order.
    void split(std::string_view text, const std::function<void(std::string_view)>& on_text,
               const std::function<void(TokenId, std::size_t end)>& on_token) const;

    /// In bytes. Zero if there is no token.
    [[nodiscard]] Index longest() const { return longest_; }

private:
    [[nodiscard]] const AddedToken* longest_at(std::string_view text) const;

    std::array<std::vector<AddedToken>, 256> by_first_byte_; ///< Longest first.
    Index longest_ = 0;
};

} // namespace vernier
