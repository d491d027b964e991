#pragma once

#include "engine/formats/json.h"

#include <functional>

namespace vernier {

/// A text that `goes_on` from another gets nothing put in front.
using Normalizer = std::function<std::string(std::string text, bool goes_on)>;

/// From a tokenizer's "normalizer", which may be null. An unknown type is refused by name.
Normalizer read_normalizer(const JsonView& spec);

} // namespace vernier
