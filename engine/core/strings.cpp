#include "engine/core/strings.h"

#include <algorithm>

namespace vernier {

std::string lowercase(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(),
                           [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
    return result;
}

std::string trimmed(std::string_view text, std::string_view characters) {
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
    return std::string(text.substr(0, text.find_last_not_of(characters) + 1));
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t limit = 80;
    std::size_t end = std::min(text.size(), limit);
    while (end > 0 && end < text.size() && continues_character(text[end])) {
        --end;
    }
    std::string shown(text.substr(0, end));
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
    return end < text.size() ? shown + "..." : shown;
}

} // namespace vernier
