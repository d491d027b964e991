#pragma once

#include <string>
#include <string_view>

namespace vernier {

/// ASCII letters only, whatever the locale.
std::string lowercase(std::string_view text);
std::string trimmed(std::string_view text, std::string_view characters = " \t\r\n");

/// Whether this byte of UTF-8 is other than the first of its character.
constexpr bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// The start of a user's text, fit to quote in a message: one line, of bounded length.
std::string excerpt(std::string_view text);

} // namespace vernier
