#pragma once

#include "engine/core/error.h"
#include "engine/core/strings.h"
#include "engine/formats/limits.h"
#include "engine/text/jinja/lexer.h"

#include <algorithm>
#include <span>

namespace vernier::jinja {

/// The parser's place in the tokens, and how deep it has recursed.
class TokenStream {
public:
    explicit TokenStream(std::span<const Token> tokens) : tokens_(tokens) {}

    [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
        return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
    }
    [[nodiscard]] Index line() const { return peek().line; }

    /// Whether this name or symbol comes there.
    [[nodiscard]] bool is_at(std::string_view word, std::size_t ahead = 0) const {
        const Token& token = peek(ahead);
        return (token.kind == Token::Kind::Name || token.kind == Token::Kind::Symbol) && token.text == word;
    }
    [[nodiscard]] bool is_at_any(std::initializer_list<std::string_view> words, std::size_t ahead = 0) const {
        return std::ranges::any_of(words, [&](std::string_view word) { return is_at(word, ahead); });
    }

    const std::string& take() { return tokens_[std::min(next_++, tokens_.size() - 1)].text; }
    const std::string& take_name() { return peek().kind == Token::Kind::Name ? take() : throw unexpected("a name"); }
    bool skip(std::string_view word) { return is_at(word) && !take().empty(); }
    void expect(std::string_view word) {
        if (!skip(word)) {
            throw unexpected(fmt::format("'{}'", word));
        }
    }

    [[nodiscard]] Error unexpected(std::string_view expected) const {
        return bad_input("expected {}, found {}", expected,
                         peek().kind == Token::Kind::End ? "the end" : "'" + excerpt(peek().text) + "'");
    }

    /// Reads items that are parted by commas, and then the closer.
    template <class ReadItem>
    void read_until(std::string_view closer, ReadItem read_item) {
        while (!skip(closer)) {
            read_item();
            if (!is_at(closer) && !skip(",")) {
                throw unexpected(fmt::format("',' or '{}'", closer));
            }
        }
    }

    /// Calls `parse` one level deeper.
    template <class Parse>
    auto nested(Parse parse) {
        if (++depth_ > limits::template_depth) {
            throw bad_input("the template nests deeper than {} levels", limits::template_depth);
        }
        auto result = parse();
        --depth_;
        return result;
    }

private:
    std::span<const Token> tokens_;
    std::size_t next_ = 0;
    Index depth_ = 0;
};

} // namespace vernier::jinja
