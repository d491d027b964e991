#include "engine/io/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>

namespace vernier {
namespace {

Index line_at(std::string_view text, Index offset) {
    return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

std::string from_utf16(std::string_view bytes, bool big_endian, const fs::path& path) {
    std::size_t at = 0;
    const auto next_unit = [&]() -> char32_t {
        at += 2;
        if (at > bytes.size()) {
            return 0xDC00; // a lone low surrogate, which is refused below
        }
        const auto first = static_cast<unsigned char>(bytes[at - 2]);
        const auto second = static_cast<unsigned char>(bytes[at - 1]);
        return big_endian ? first << 8U | second : second << 8U | first;
    };
    std::string text;
    while (at < bytes.size()) {
        char32_t character = next_unit();
        if (character >> 10U == 0x36) {
            const char32_t low = next_unit();
            if (low >> 10U == 0x37 && at <= bytes.size()) {
                character = 0x10000 + ((character & 0x3FFU) << 10U) + (low & 0x3FFU);
            }
        }
        if (character >> 11U == 0x1B) {
            throw bad_input("{}: line {}: the UTF-16 text is damaged", path.string(), line_at(text, std::ssize(text)));
        }
        append_utf8(text, character);
    }
    return text;
}

} // namespace

std::string read_text(const fs::path& path, Index limit) {
    std::string text = read_file(path, limit);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        text = from_utf16(std::string_view(text).substr(2), text[0] == '\xFE', path);
    } else if (text.starts_with("\xEF\xBB\xBF")) {
        text.erase(0, 3);
    }
    if (const std::optional<Index> offset = find_invalid_utf8(text)) {
        throw bad_input("{}: line {}: byte 0x{:02X} is not UTF-8 text; save the file as UTF-8", path.string(),
                        line_at(text, *offset), static_cast<unsigned char>(text[*offset]));
    }
    // UTF-16 without its mark is valid UTF-8, in which every other byte is zero.
    if (std::ranges::count(text, '\0') > std::ssize(text) / 4 + 1) {
        throw bad_input("{}: the file is full of zero bytes, so it is not UTF-8 text; save it as UTF-8", path.string());
    }
    return text;
}

std::optional<Index> find_invalid_utf8(std::string_view text) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    for (Index at = 0; at < std::ssize(text);) {
        utf8proc_int32_t character = 0;
        const Index length = bytes[at] < 0x80 ? 1 : utf8proc_iterate(bytes + at, std::ssize(text) - at, &character);
        if (length < 0) {
            return at;
        }
        at += length;
    }
    return std::nullopt;
}

Index utf8_length(char first) {
    return std::max(1, std::countl_one(static_cast<unsigned char>(first)));
}

void append_utf8(std::string& text, char32_t character) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const Index length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes.data());
    text.append(bytes.begin(), bytes.begin() + length);
}

std::vector<std::string_view> split_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        lines.push_back(text.substr(0, end));
        text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
    return lines;
}

} // namespace vernier
