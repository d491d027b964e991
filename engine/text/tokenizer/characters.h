#pragma once

// A character here is the UTF-8 of one code point.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace vernier {

constexpr bool is_ascii(char byte) {
    return static_cast<unsigned char>(byte) < 0x80U;
}

/// These two are empty for an empty text.
std::string_view first_character(std::string_view text);
std::string_view last_character(std::string_view text);

/// U+FFFD for what is no character.
char32_t code_point(std::string_view character);

/// Unicode's White_Space.
bool is_space(std::string_view character);

enum class CharacterKind : std::uint8_t { Letter, Number, Space, Other };

/// A combining mark counts as a letter.
CharacterKind kind_of(std::string_view character);

/// How a byte-level vocabulary spells each byte: as itself where it is printable, else as the next free character from
/// U+0100.
const std::array<std::string, 256>& byte_spellings();

} // namespace vernier
