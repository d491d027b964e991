#pragma once

#include "engine/io/json.h"

#include <functional>

namespace vernier {

using Normalizer = std::function<std::string(std::string)>;

/// From a tokenizer's "normalizer", which may be null. An unknown type is refused by name.
Normalizer read_normalizer(const JsonView& spec);

} // namespace vernier
