#include "engine/formats/text.h"

#include "engine/core/strings.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <utility>

#include <iconv.h>

namespace vernier {
namespace {

using namespace std::string_view_literals;

/// UTF-32's first mark starts like UTF-16's, so it comes before it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> byte_order_marks{{{"\xEF\xBB\xBF", "UTF-8"},
                                                                                         {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                                         {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                                         {"\xFF\xFE", "UTF-16LE"},
                                                                                         {"\xFE\xFF", "UTF-16BE"}}};

} // namespace

TextDecoder::TextDecoder(fs::path path, std::string encoding)
    : path_(std::move(path)), encoding_(std::move(encoding)) {}

std::string TextDecoder::decode(std::string bytes, bool is_last) {
    const bool is_first = !std::exchange(has_started_, true);
    if (is_first) {
        start(bytes);
    }
    std::string text = converter_ ? convert(std::move(bytes), is_last) : std::move(bytes);
    // UTF-16 without its mark is valid UTF-8, in which every other byte is zero.
    if (is_first && std::ranges::count(text, '\0') > std::ssize(text) / 4 + 1) {
        throw bad_input("{}: the file is full of zero bytes, so it is not UTF-8 text; save it as UTF-8",
                        path_.string());
    }
    return text;
}

void TextDecoder::start(std::string& bytes) {
    const auto* marked =
        std::ranges::find_if(byte_order_marks, [&](const auto& mark) { return bytes.starts_with(mark.first); });
    if (marked != byte_order_marks.end()) {
        bytes.erase(0, marked->first.size());
        encoding_ = marked->second;
    }
    if (encoding_.empty() || lowercase(encoding_) == "utf-8") {
        return;
    }
    iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw bad_input("{}: there is no encoding named '{}'; `iconv --list` has the names", path_.string(),
                        excerpt(encoding_));
    }
    converter_.reset(converter, iconv_close);
}

std::string TextDecoder::convert(std::string bytes, bool is_last) {
    constexpr std::size_t most_growth = 4;
    bytes.insert(0, unfinished_);
    std::string text(most_growth * bytes.size(), '\0');
    char* from = bytes.data();
    char* to = text.data();
    std::size_t left = bytes.size();
    std::size_t room = text.size();
    iconv(static_cast<iconv_t>(converter_.get()), &from, &left, &to, &room);
    const bool is_damaged = left > 0 && (errno != EINVAL || is_last);
    text.resize(text.size() - room);
    line_ += std::ranges::count(text, '\n');
    if (is_damaged) {
        throw bad_input("{}: line {}: the {} text is damaged", path_.string(), line_, encoding_);
    }
    unfinished_.assign(from, left);
    return text;
}

std::string read_text(const fs::path& path, Index limit) {
    std::string text = TextDecoder(path).decode(read_file(path, limit), true);
    if (const std::optional<Index> offset = find_invalid_utf8(text)) {
        throw bad_input("{}: line {}: byte 0x{:02X} is not UTF-8 text; save the file as UTF-8", path.string(),
                        1 + std::count(text.begin(), text.begin() + *offset, '\n'),
                        static_cast<unsigned char>(text[*offset]));
    }
    return text;
}

bool is_blank(std::string_view text) {
    return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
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
