#pragma once

#include "engine/formats/files.h"

#include <memory>
#include <optional>
#include <vector>

namespace vernier {

/// Turns a file's bytes into UTF-8, a block at a time. What is UTF-8 already passes unchecked.
class TextDecoder {
public:
    /// `encoding` is a name that iconv knows, or empty for UTF-8. A byte-order mark overrides it, and is dropped.
    explicit TextDecoder(fs::path path, std::string encoding = "");

    /// Throws an Error that gives the line of bytes that the encoding does not have.
    std::string decode(std::string bytes, bool is_last);

private:
    void start(std::string& bytes);
    std::string convert(std::string bytes, bool is_last);

    fs::path path_;
    std::string encoding_;
    bool has_started_ = false;
    std::shared_ptr<void> converter_;
    std::string unfinished_; ///< The start of a character that the next block ends.
    Index line_ = 1;
};

/// A text file as UTF-8. A byte-order mark is dropped and UTF-16 is converted; all else, line ends included, is kept.
/// Throws an Error that gives the line of the first byte that is not text.
std::string read_text(const fs::path& path, Index limit);

/// Whether it is nothing but spaces, tabs and line ends.
bool is_blank(std::string_view text);
/// The offset of the first byte that is not part of well-formed UTF-8.
std::optional<Index> find_invalid_utf8(std::string_view text);
/// The length in bytes of the character that starts with this byte.
Index utf8_length(char first);
void append_utf8(std::string& text, char32_t character);

/// Lines end with LF, CRLF or CR, which they are returned without.
std::vector<std::string_view> split_lines(std::string_view text);

} // namespace vernier
