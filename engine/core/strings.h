#pragma once

#include "engine/core/index.h"

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vernier {

/// ASCII letters only, whatever the locale.
std::string lowercase(std::string_view text);
std::string trimmed(std::string_view text, std::string_view characters = " \t\r\n");
/// The items of a list like "a, b,c", trimmed. An empty text has none.
std::vector<std::string> comma_separated(std::string_view list);
/// What follows the last dot of a module's path.
std::string last_component(std::string_view path);
/// std::from_chars(), which macOS has for a double only since its release 26.
std::from_chars_result leading_number(std::string_view text, double& number);
std::from_chars_result leading_number(std::string_view text, std::integral auto& number) {
    return std::from_chars(text.data(), text.data() + text.size(), number);
}
/// If the whole text is one, of at least 0.
std::optional<Index> whole_number(std::string_view text);

/// Whether this byte of UTF-8 is other than the first of its character.
constexpr bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// The start of a user's text, fit to quote in a message: one line, of bounded length.
std::string excerpt(std::string_view text);

/// Whether `glob` matches a run of whole components of a dotted path. Its syntax is the shell's.
bool matches_within(std::string_view glob, std::string_view path);

} // namespace vernier
