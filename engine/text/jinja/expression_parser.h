#pragma once

#include "engine/text/jinja/syntax.h"
#include "engine/text/jinja/token_stream.h"

namespace vernier::jinja {

Expression parse_expression(TokenStream& tokens);
/// One expression, or several with commas and no brackets. Where `if` has another meaning, no conditional is read.
Expression parse_bare_tuple(TokenStream& tokens, bool with_conditional = true);

Expression unsupported(const std::string& what, Index line);
Expression literal(Value value, Index line = 0);

} // namespace vernier::jinja
