#include "engine/data/records/json_records.h"

#include "engine/core/strings.h"

#include <utility>

namespace vernier {
namespace {

/// Finds the end of a value by its brackets and quotes.
class ValueScanner {
public:
    /// How much of the next part of the text is the value's.
    std::size_t scan(std::string_view text) {
        std::size_t at = 0;
        for (; at < text.size() && !has_ended_; ++at) {
            const char c = text[at];
            if (is_in_string_) {
                is_in_string_ = is_escaped_ || c != '"';
                is_escaped_ = !is_escaped_ && c == '\\';
            } else if (depth_ == 0 && (c == ',' || c == ']')) { // after a value that has no brackets
                has_ended_ = true;
                return at;
            } else if (c == '}' || c == ']') {
                has_ended_ = --depth_ <= 0;
            } else {
                depth_ += c == '{' || c == '[' ? 1 : 0;
                is_in_string_ = c == '"';
            }
        }
        return at;
    }

    [[nodiscard]] bool has_ended() const { return has_ended_; }

private:
    Index depth_ = 0;
    bool is_in_string_ = false;
    bool is_escaped_ = false;
    bool has_ended_ = false;
};

/// Moves past any of these characters, and returns the one that follows.
std::optional<char> skip_over(TextReader& text, std::string_view characters) {
    for (std::string_view rest = text.peek(); !rest.empty(); rest = text.peek()) {
        const std::size_t other = rest.find_first_not_of(characters);
        std::string skipped;
        text.take(other, skipped);
        if (other != std::string_view::npos) {
            return rest[other];
        }
    }
    return std::nullopt;
}

void skip_bracket(TextReader& text) {
    std::string bracket;
    text.take(1, bracket);
}

RawRecord read_value(TextReader& text, Index item) {
    RawRecord record{text.line(), item};
    for (ValueScanner scanner; !scanner.has_ended();) {
        if (text.peek().empty()) {
            throw bad_input("{}: {}: the record never ends, so the file is cut short or lacks a closing quote or "
                            "bracket",
                            text.path().string(), record.place());
        }
        text.take(scanner.scan(text.peek()), record.text);
        text.limit_record(record.text.size(), record.line);
    }
    return record;
}

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view separators = " \t\r\n,";

} // namespace

RecordReader json_lines(TextReader& text) {
    return [&text]() -> std::optional<RawRecord> {
        while (!text.peek().empty()) {
            RawRecord record{.line = text.line(), .text = text.read_line()};
            if (!is_blank(record.text)) {
                record.text.resize(record.text.find_last_not_of(blanks) + 1);
                return record;
            }
        }
        return std::nullopt;
    };
}

RecordReader json_items(TextReader& text) {
    bool is_in_array = skip_over(text, blanks) == '[';
    if (is_in_array) {
        skip_bracket(text);
    }
    return [&text, is_in_array, items = Index{0}]() mutable -> std::optional<RawRecord> {
        const std::optional<char> next = skip_over(text, separators);
        if (!next && is_in_array) {
            throw bad_input("{}: line {}: the array is never closed, so the file is cut short", text.path().string(),
                            text.line());
        }
        if (next != ']') {
            return next ? std::optional(read_value(text, ++items)) : std::nullopt;
        }
        if (std::exchange(is_in_array, false)) {
            skip_bracket(text);
        }
        if (skip_over(text, blanks)) {
            throw bad_input("{}: line {}: expected nothing after the records, found '{}'; give one array of objects, "
                            "or one object a line",
                            text.path().string(), text.line(), excerpt(text.peek()));
        }
        return std::nullopt;
    };
}

} // namespace vernier
