#pragma once

#include "engine/text/jinja/syntax.h"
#include "engine/text/jinja/template.h"

namespace vernier::jinja {

/// An Error begins with the line.
Rendering interpret(const Block& body, const Dict& variables, const Values& watched, Index longest_output);

} // namespace vernier::jinja
