#pragma once

#include "engine/formats/json.h"

namespace vernier {

/// The JSON that says the same. A scalar with no quotes is a number, true, false or null if JSON or Python would write
/// one so, and else a string. Throws an Error with the line of a fault, like a key that is given twice.
JsonDocument parse_yaml(const std::string& text, const std::string& source);

} // namespace vernier
