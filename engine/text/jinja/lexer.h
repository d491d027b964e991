#pragma once

#include "engine/core/index.h"

#include <string>
#include <string_view>
#include <vector>

namespace vernier::jinja {

struct Token {
    enum class Kind : std::uint8_t { Data, Name, String, Number, Symbol, End };

    Kind kind;
    std::string text; ///< A string's is without quotes or escapes. "{{", "}}", "{%" and "%}" are symbols.
    Index line;
};

/// Drops comments, and the white space that trim_blocks, lstrip_blocks and "-" drop. The last token is End. An Error
/// begins with the line.
std::vector<Token> tokenize(std::string_view source);

} // namespace vernier::jinja
