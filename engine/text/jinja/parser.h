#pragma once

#include "engine/text/jinja/lexer.h"
#include "engine/text/jinja/syntax.h"

namespace vernier::jinja {

/// A tag, filter, test or method that is not supported is refused by name. An Error begins with the line.
Block parse(const std::vector<Token>& tokens);

} // namespace vernier::jinja
