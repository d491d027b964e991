#include "engine/data/records/turn_template.h"

#include "engine/core/strings.h"
#include "engine/formats/text.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

/// Of a {column} at the start of the text, with its braces. 0 if there is none.
std::size_t placeholder_length(std::string_view text) {
    const std::size_t end = text.find_first_of("{}\"\n", 1);
    return text.starts_with('{') && end != std::string_view::npos && text[end] == '}' &&
                   !is_blank(text.substr(1, end - 1))
               ? end + 1
               : 0;
}

std::string with_line_breaks(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const std::size_t known = text[i] == '\\' && i + 1 < text.size() ? std::string_view("nt\\").find(text[i + 1])
                                                                         : std::string_view::npos;
        plain += known == std::string_view::npos ? text[i] : "\n\t\\"[known];
        i += known == std::string_view::npos ? 0 : 1;
    }
    return plain;
}

/// Null is an empty cell.
std::string plain_text_of(const JsonView& value) {
    return value.is_text() ? value.text() : value ? to_text(value.raw()) : "";
}

/// A table has only text, so a cell that is a number, a truth value, a list or an object in JSON counts as that.
std::string json_text_of(const JsonView& value) {
    if (!value.is_text()) {
        return to_text(value.raw());
    }
    const std::string cell = trimmed(value.text());
    if (const std::string word = lowercase(cell); word == "true" || word == "false" || word.empty()) {
        return word.empty() ? "null" : word;
    }
    return Json::accept(cell) && !cell.starts_with('"') ? cell : to_text(value.raw());
}

} // namespace

TurnTemplate::TurnTemplate(std::string text, std::string_view flag) : text_(std::move(text)), pieces_(1) {
    std::string example;
    bool is_quoted = false;
    for (std::string_view rest = text_; !rest.empty();) {
        const std::size_t inner = rest.starts_with("{{") ? placeholder_length(rest.substr(1)) : 0;
        if (const std::size_t length = placeholder_length(rest)) {
            pieces_.back().column = rest.substr(1, length - 2);
            pieces_.back().is_quoted = is_quoted;
            example += pieces_.back().before + "0";
            pieces_.emplace_back();
            rest.remove_prefix(length);
        } else if (inner > 0 && rest.substr(inner + 1).starts_with('}')) { // {{word}} is {word}.
            pieces_.back().before += rest.substr(1, inner);
            rest.remove_prefix(inner + 2);
        } else {
            const std::string_view plain =
                rest.substr(0, rest.front() == '\\' && !rest.substr(1).starts_with('{') ? 2 : 1);
            is_quoted = is_quoted != (plain == "\"");
            pieces_.back().before += plain;
            rest.remove_prefix(plain.size());
        }
    }
    example = trimmed(example + pieces_.back().before);
    is_json_ = example.starts_with('{') || example.starts_with("[\"") || example.starts_with("[{");
    if (is_json_ && !Json::accept(example) && trimmed(example, "{[ \n").starts_with('"')) {
        throw bad_input(R"({}: this starts like JSON, but is none; write it like {{"team": "{{team}}"}})", flag);
    }
    if (!text_.empty() && pieces_.size() == 1) {
        throw bad_input("{}: '{}' names no column; put a column's name in braces, like {{answer}}", flag,
                        excerpt(text_));
    }
    is_json_ = is_json_ && Json::accept(example);
    for (Piece& piece : pieces_) {
        piece.before = is_json_ ? piece.before : with_line_breaks(piece.before);
    }
}

std::vector<std::string> TurnTemplate::columns() const {
    std::vector<std::string> names;
    for (const Piece& piece : pieces_) {
        if (!piece.column.empty()) {
            names.push_back(piece.column);
        }
    }
    return names;
}

std::string TurnTemplate::fill(const Fields& record) const {
    std::string filled;
    for (const auto& [before, column, is_quoted] : pieces_) {
        filled += before;
        if (column.empty()) {
            continue;
        }
        record.require(column);
        if (is_json_ && is_quoted) {
            const std::string string = to_text(Json(plain_text_of(record[column])));
            filled += string.substr(1, string.size() - 2);
        } else {
            filled += is_json_ ? json_text_of(record[column]) : plain_text_of(record[column]);
        }
    }
    return filled;
}

} // namespace vernier
