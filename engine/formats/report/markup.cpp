#include "engine/formats/report/markup.h"

#include "engine/formats/text.h"

#include <fmt/core.h>

namespace vernier::report {
namespace {

constexpr std::string_view replacement = "\uFFFD";

void append_valid(std::string& markup, std::string_view text) {
    for (const char c : text) {
        if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
            markup += fmt::format("&#{};", static_cast<int>(c));
        } else if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') {
            markup += replacement;
        } else {
            markup += c;
        }
    }
}

} // namespace

std::string escaped(std::string_view text) {
    std::string markup;
    while (const std::optional<Index> invalid = find_invalid_utf8(text)) {
        append_valid(markup, text.substr(0, *invalid));
        markup += replacement;
        text.remove_prefix(*invalid + 1);
    }
    append_valid(markup, text);
    return markup;
}

} // namespace vernier::report
