#include "engine/text/tokenizer/characters.h"

#include "engine/core/strings.h"
#include "engine/formats/text.h"

#include <utf8proc.h>

namespace vernier {

std::string_view first_character(std::string_view text) {
    return text.empty() ? text : text.substr(0, is_ascii(text[0]) ? 1 : utf8_length(text[0]));
}

std::string_view last_character(std::string_view text) {
    std::size_t start = text.empty() ? 0 : text.size() - 1;
    while (start > 0 && continues_character(text[start])) {
        --start;
    }
    return text.substr(start);
}

char32_t code_point(std::string_view character) {
    if (character.size() == 1 && is_ascii(character[0])) {
        return character[0];
    }
    utf8proc_int32_t code = -1;
    utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(character.data()), std::ssize(character), &code);
    return code < 0 ? 0xFFFD : code;
}

bool is_space(std::string_view character) {
    return kind_of(character) == CharacterKind::Space;
}

CharacterKind kind_of(std::string_view character) {
    const char32_t code = code_point(character);
    switch (utf8proc_category_string(static_cast<utf8proc_int32_t>(code))[0]) {
    case 'L':
    case 'M':
        return CharacterKind::Letter;
    case 'N':
        return CharacterKind::Number;
    case 'Z':
        return CharacterKind::Space;
    default:
        return (code >= '\t' && code <= '\r') || code == 0x85 ? CharacterKind::Space : CharacterKind::Other;
    }
}

const std::array<std::string, 256>& byte_spellings() {
    static const std::array<std::string, 256> spellings = [] {
        std::array<std::string, 256> table;
        char32_t substitute = 0x100;
        for (char32_t byte = 0; byte < table.size(); ++byte) {
            const bool printable = (byte >= 33 && byte <= 126) || (byte >= 161 && byte != 173);
            append_utf8(table[byte], printable ? byte : substitute++);
        }
        return table;
    }();
    return spellings;
}

} // namespace vernier
