#pragma once

#include "engine/io/jinja/lexer.h"
#include "engine/io/jinja/syntax.h"

namespace vernier::jinja {

/// A tag, filter, test or method that is not supported is refused by name. An Error begins with the line.
Block parse(const std::vector<Token>& tokens);

} // namespace vernier::jinja
