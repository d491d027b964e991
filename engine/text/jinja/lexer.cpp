#include "engine/text/jinja/lexer.h"

#include "engine/core/strings.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"
#include "engine/text/jinja/python_string.h"
#include "engine/text/tokenizer/characters.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace vernier::jinja {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_name_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

class Lexer {
public:
    explicit Lexer(std::string_view source) : source_(source), rest_(source) {}

    std::vector<Token> run() && {
        while (!rest_.empty()) {
            read_data();
            if (rest_.starts_with("{#")) {
                skip_comment();
            } else if (!rest_.empty()) {
                read_tag();
            }
        }
        add(Token::Kind::End, "");
        return std::move(tokens_);
    }

private:
    [[nodiscard]] Error error(std::string_view cause) const { return bad_input("line {}: {}", line_, cause); }
    [[nodiscard]] char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
    void add(Token::Kind kind, std::string_view text) { tokens_.push_back({kind, std::string(text), line_}); }

    std::string_view take(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(taken.size());
        line_ += std::ranges::count(taken, '\n');
        return taken;
    }

    bool skip(std::string_view text) { return rest_.starts_with(text) && !take(text.size()).empty(); }
    void skip_space() { take(rest_.size() - strip_left(rest_).size()); }

    void read_data() {
        const bool starts_line = rest_.size() == source_.size() || source_[source_.size() - rest_.size() - 1] == '\n';
        std::size_t end = 0;
        while (end < rest_.size() &&
               !(peek(end) == '{' && std::string_view("{%#").find(peek(end + 1)) != std::string_view::npos)) {
            ++end;
        }
        std::string_view data = take(end);
        if (peek(2) == '-') {
            data = strip_right(data);
        } else if (!rest_.empty() && peek(1) != '{' && peek(2) != '+') {
            const std::size_t line = data.rfind('\n') + 1; // Zero if there is none.
            if ((line > 0 || starts_line) && strip_left(data.substr(line)).empty()) {
                data = data.substr(0, line);
            }
        }
        if (!data.empty()) {
            add(Token::Kind::Data, data);
        }
    }

    std::string_view open() {
        const std::string_view opener = take(2);
        take(peek() == '-' || peek() == '+' ? 1 : 0);
        return opener;
    }

    /// Takes the closer if it is next, and the white space that goes with it.
    bool close(std::string_view closer) {
        const bool is_block = closer != "}}";
        const char sign = peek() == '-' || (peek() == '+' && is_block) ? peek() : '\0';
        if (!rest_.substr(sign == '\0' ? 0 : 1).starts_with(closer)) {
            return false;
        }
        take(sign == '\0' ? 2 : 3);
        if (sign == '-') {
            skip_space();
        } else if (sign == '\0' && is_block) {
            skip("\n");
        }
        return true;
    }

    void skip_comment() {
        open();
        if (rest_.find("#}") == std::string_view::npos) {
            throw error("the comment is never closed");
        }
        while (!close("#}")) {
            take(1);
        }
    }

    void read_tag() {
        const Index first = std::ssize(tokens_);
        add(Token::Kind::Symbol, open());
        const std::string_view closer = tokens_.back().text == "{{" ? "}}" : "%}";
        open_braces_ = 0;
        for (skip_space(); !rest_.empty(); skip_space()) {
            if (const Index line = line_; open_braces_ <= 0 && close(closer)) {
                tokens_.push_back({Token::Kind::Symbol, std::string(closer), line});
                return;
            }
            if (std::ssize(tokens_) - first > limits::template_tag_tokens) {
                throw error(fmt::format("a tag has more than {} tokens", limits::template_tag_tokens));
            }
            read_token();
        }
        line_ = tokens_[first].line;
        throw error(fmt::format("the tag is never closed by '{}'", closer));
    }

    void read_token() {
        if (is_digit(peek())) {
            read_number();
        } else if (is_name_character(peek())) {
            add(Token::Kind::Name, take(std::ranges::find_if_not(rest_, is_name_character) - rest_.begin()));
        } else if (peek() == '\'' || peek() == '"') {
            read_string();
        } else {
            constexpr std::array<std::string_view, 6> pairs{"==", "!=", "<=", ">=", "//", "**"};
            open_braces_ += static_cast<Index>(peek() == '{') - static_cast<Index>(peek() == '}');
            add(Token::Kind::Symbol,
                take(std::ranges::count(pairs, rest_.substr(0, 2)) > 0 ? 2 : first_character(rest_).size()));
        }
    }

    void read_number() {
        const auto past_digits = [&](std::size_t from) {
            return std::min(rest_.find_first_not_of(digits, from), rest_.size());
        };
        std::size_t end = past_digits(0);
        const bool is_index =
            tokens_.back().kind == Token::Kind::Symbol && tokens_.back().text == "."; // As in rows.0.1
        if (!is_index && peek(end) == '.' && is_digit(peek(end + 1))) {
            end = past_digits(end + 1);
        }
        const std::size_t exponent = end + (peek(end + 1) == '-' || peek(end + 1) == '+' ? 2 : 1);
        if ((peek(end) == 'e' || peek(end) == 'E') && is_digit(peek(exponent))) {
            end = past_digits(exponent);
        }
        add(Token::Kind::Number, take(end));
    }

    void read_string() {
        Token token{Token::Kind::String, "", line_};
        for (const std::string_view quote = take(1); !skip(quote);) {
            if (rest_.empty()) {
                line_ = token.line;
                throw error("the string is never closed");
            }
            if (skip("\\")) {
                read_escape(token.text);
            } else {
                token.text += take(1);
            }
        }
        tokens_.push_back(std::move(token));
    }

    void read_escape(std::string& text) {
        constexpr std::string_view letters = "abfnrtv\\'\"";
        constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"";
        if (const std::size_t known = letters.find(peek()); known != std::string_view::npos) {
            text += meanings[known];
            take(1);
        } else if (const std::size_t width = std::string_view("xuU").find(peek()); width != std::string_view::npos) {
            take(1);
            append_utf8(text, read_code(2U << width, 16));
        } else if (peek() >= '0' && peek() <= '7') {
            append_utf8(text, read_code(std::min<std::size_t>(3, rest_.find_first_not_of("01234567")), 8));
        } else if (peek() == 'N' || !is_ascii(peek())) {
            throw error(fmt::format("the escape '\\{}' is not supported", first_character(rest_)));
        } else if (!skip("\n")) {
            text += '\\';
        }
    }

    char32_t read_code(std::size_t length, int base) {
        const std::string_view number = take(length);
        std::uint32_t code = 0;
        const char* end = std::from_chars(number.data(), number.data() + number.size(), code, base).ptr;
        if (std::cmp_not_equal(end - number.data(), length) || code > 0x10FFFF || code >> 11U == 0x1B) {
            throw error("an escape in the string is no character");
        }
        return code;
    }

    std::string_view source_;
    std::string_view rest_;
    Index line_ = 1;
    Index open_braces_ = 0; ///< Within a dict, "}}" closes no tag.
    std::vector<Token> tokens_;
};

} // namespace

std::vector<Token> tokenize(std::string_view source) {
    // Jinja makes every line end LF, and drops the last.
    return Lexer(fmt::to_string(fmt::join(split_lines(source), "\n"))).run();
}

} // namespace vernier::jinja
