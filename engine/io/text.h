#pragma once

#include "engine/io/files.h"

#include <optional>
#include <vector>

namespace vernier {

/// A text file as UTF-8. A byte-order mark is dropped and UTF-16 is converted; all else, line ends included, is kept.
/// Throws an Error that gives the line of the first byte that is not text.
std::string read_text(const fs::path& path, Index limit);

/// The offset of the first byte that is not part of well-formed UTF-8.
std::optional<Index> find_invalid_utf8(std::string_view text);
/// The length in bytes of the character that starts with this byte.
Index utf8_length(char first);
void append_utf8(std::string& text, char32_t character);

/// Lines end with LF, CRLF or CR, which they are returned without.
std::vector<std::string_view> split_lines(std::string_view text);

} // namespace vernier
