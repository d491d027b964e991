#include "engine/text/jinja/python_string.h"

#include "engine/core/strings.h"
#include "engine/formats/text.h"
#include "engine/text/jinja/allowance.h"
#include "engine/text/tokenizer/characters.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace vernier::jinja {
namespace {

/// What looking a character up in Unicode's tables counts for.
constexpr Index lookup_cost = 8;

bool is_stripped(std::string_view character, std::optional<std::string_view> characters) {
    spend(lookup_cost);
    if (characters) {
        return find_text(*characters, character) != std::string_view::npos;
    }
    return is_space(character) || (character[0] >= '\x1C' && character[0] <= '\x1F');
}

std::vector<std::string_view> split_at_spaces(std::string_view text, Index most) {
    std::vector<std::string_view> parts;
    for (text = strip_left(text); !text.empty(); text = strip_left(text.substr(parts.back().size()))) {
        std::size_t end = std::ssize(parts) == most ? text.size() : 0;
        while (end < text.size() && !is_stripped(first_character(text.substr(end)), {})) {
            end += utf8_length(text[end]);
        }
        spend(Allowance::step);
        parts.push_back(text.substr(0, end));
    }
    return parts;
}

template <class Visit>
void for_each_code_point(std::string_view text, Visit visit) {
    spend(lookup_cost * std::ssize(text));
    while (!text.empty()) {
        const std::string_view character = first_character(text);
        text.remove_prefix(character.size());
        visit(static_cast<utf8proc_int32_t>(code_point(character)), character);
    }
}

bool is_letter(std::string_view character) {
    return !character.empty() && kind_of(character) == CharacterKind::Letter;
}

bool is_printable(utf8proc_int32_t code) {
    const char category = utf8proc_category_string(code)[0];
    return code == ' ' || (category != 'C' && category != 'Z');
}

/// "\n" for a line feed, if it is among `escaped`.
std::optional<std::string> short_escape(utf8proc_int32_t code, std::string_view escaped) {
    constexpr std::string_view controls = "\b\f\n\r\t";
    constexpr std::string_view letters = "bfnrt";
    const auto character = static_cast<char>(code);
    if (code >= 0x80 || escaped.find(character) == std::string_view::npos) {
        return std::nullopt;
    }
    const std::size_t control = controls.find(character);
    return std::string{'\\', control == std::string_view::npos ? character : letters[control]};
}

} // namespace

std::vector<std::string_view> characters_of(std::string_view text) {
    spend(Allowance::step * std::ssize(text));
    std::vector<std::string_view> characters;
    for (; !text.empty(); text.remove_prefix(characters.back().size())) {
        characters.push_back(first_character(text));
    }
    return characters;
}

Index count_characters(std::string_view text) {
    spend(std::ssize(text));
    return std::ssize(text) - std::ranges::count_if(text, continues_character);
}

std::size_t find_text(std::string_view text, std::string_view part) {
    const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), part.data(), part.size()));
    spend(std::ssize(part) + (found == nullptr ? std::ssize(text) : found - text.data()));
    return found == nullptr ? std::string_view::npos : found - text.data();
}

std::string_view strip_left(std::string_view text, std::optional<std::string_view> characters) {
    while (!text.empty() && is_stripped(first_character(text), characters)) {
        text.remove_prefix(first_character(text).size());
    }
    return text;
}

std::string_view strip_right(std::string_view text, std::optional<std::string_view> characters) {
    while (!text.empty() && is_stripped(last_character(text), characters)) {
        text.remove_suffix(last_character(text).size());
    }
    return text;
}

std::vector<std::string_view> split_text(std::string_view text, std::optional<std::string_view> separator, Index most) {
    if (!separator) {
        return split_at_spaces(text, most);
    }
    if (separator->empty()) {
        throw bad_input("the separator is empty");
    }
    std::vector<std::string_view> parts;
    while (std::ssize(parts) != most) {
        const std::size_t end = find_text(text, *separator);
        if (end == std::string_view::npos) {
            break;
        }
        spend(Allowance::step);
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + separator->size());
    }
    parts.push_back(text);
    return parts;
}

std::string replace_text(std::string_view text, std::string_view old, std::string_view replacement, Index most) {
    std::vector<std::string_view> parts = old.empty() ? characters_of(text) : split_text(text, old, most);
    if (old.empty()) { // That is found before and after every character.
        parts.emplace(parts.begin());
        parts.emplace_back();
    }
    std::string result(parts.front());
    for (Index i = 1; i < std::ssize(parts); ++i) {
        spend(std::ssize(replacement));
        result.append(most < 0 || i <= most ? replacement : "").append(parts[i]);
    }
    return result;
}

std::string to_upper(std::string_view text) {
    std::string result;
    for_each_code_point(text, [&](utf8proc_int32_t code, std::string_view /*character*/) {
        // A letter with no capital of its own, like ß, becomes those of the letters that it folds to.
        std::array<utf8proc_int32_t, 4> letters{};
        Index count = utf8proc_decompose_char(code, letters.data(), letters.size(), UTF8PROC_CASEFOLD, nullptr);
        if (count < 2 || utf8proc_category(code) == UTF8PROC_CATEGORY_LU) {
            letters[0] = code;
            count = 1;
        }
        for (const utf8proc_int32_t letter : std::span(letters).first(count)) {
            append_utf8(result, utf8proc_toupper(letter));
        }
    });
    return result;
}

std::string to_lower(std::string_view text) {
    std::string result;
    for_each_code_point(text, [&](utf8proc_int32_t code, std::string_view character) {
        const std::size_t at = character.data() - text.data();
        if (character == "İ") {
            result += "i\u0307";
        } else if (character == "Σ" && is_letter(last_character(text.substr(0, at))) &&
                   !is_letter(first_character(text.substr(at + character.size())))) {
            result += "ς";
        } else {
            append_utf8(result, utf8proc_tolower(code));
        }
    });
    return result;
}

std::string quote_for_python(std::string_view text) {
    const bool takes_double = text.find('\'') != std::string_view::npos && text.find('"') == std::string_view::npos;
    const char quote = takes_double ? '"' : '\'';
    std::string result{quote};
    for_each_code_point(text, [&](utf8proc_int32_t code, std::string_view character) {
        if (const std::optional<std::string> escape = short_escape(code, takes_double ? "\\\n\r\t" : "'\\\n\r\t")) {
            result += *escape;
        } else if (is_printable(code)) {
            result += character;
        } else if (code < 0x100) {
            result += fmt::format("\\x{:02x}", code);
        } else {
            result += code < 0x10000 ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
        }
    });
    return result + quote;
}

std::string quote_for_json(std::string_view text, bool ascii_only) {
    std::string result = "\"";
    for_each_code_point(text, [&](utf8proc_int32_t code, std::string_view character) {
        if (const std::optional<std::string> escape = short_escape(code, "\"\\\b\f\n\r\t")) {
            result += *escape;
        } else if (code >= ' ' && (code <= '~' || !ascii_only)) {
            result += character;
        } else if (code < 0x10000) {
            result += fmt::format("\\u{:04x}", code);
        } else {
            result += fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + (code - 0x10000) / 0x400, 0xDC00 + code % 0x400);
        }
    });
    return result + '"';
}

} // namespace vernier::jinja
