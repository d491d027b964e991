#include "engine/core/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>

#include <fnmatch.h>
#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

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

std::vector<std::string> comma_separated(std::string_view list) {
    std::vector<std::string> items;
    for (std::size_t begin = 0; !list.empty() && begin <= list.size();) {
        const std::size_t end = std::min(list.find(',', begin), list.size());
        items.push_back(trimmed(list.substr(begin, end - begin)));
        begin = end + 1;
    }
    return items;
}

std::string last_component(std::string_view path) {
    return std::string(path.substr(path.rfind('.') + 1));
}

std::from_chars_result leading_number(std::string_view text, double& number) {
    static auto* const plain = newlocale(LC_ALL_MASK, "C", nullptr);
    // strtod() would also take space, a plus sign and hexadecimal.
    const std::string digits(text.substr(0, text.starts_with('+') ? 0 : text.find_first_of(" \t\n\v\f\rxX")));
    char* end = nullptr;
    errno = 0;
    const double value = strtod_l(digits.c_str(), &end, plain);
    const char* rest = text.data() + (end - digits.c_str());
    if (rest == text.data()) {
        return {rest, std::errc::invalid_argument};
    }
    if (errno == ERANGE && (value == 0 || std::isinf(value))) { // It also complains of a subnormal.
        return {rest, std::errc::result_out_of_range};
    }
    number = value;
    return {rest, std::errc{}};
}

std::optional<Index> whole_number(std::string_view text) {
    Index number = 0;
    const auto [end, error] = leading_number(text, number);
    return error == std::errc{} && end == text.data() + text.size() && number >= 0 ? std::optional(number)
                                                                                   : std::nullopt;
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

bool matches_within(std::string_view glob, std::string_view path) {
    return fnmatch(fmt::format("*.{}.*", glob).c_str(), fmt::format(".{}.", path).c_str(), 0) == 0;
}

} // namespace vernier
