#pragma once

#include "engine/text/jinja/value.h"

namespace vernier::jinja {

/// As Python's str() writes it. Something undefined is empty.
std::string to_string(const Value& value);

/// The arguments of json.dumps().
struct JsonStyle {
    bool ascii_only = false;
    std::optional<std::string> indent;
    std::string item_separator = ", ";
    std::string key_separator = ": ";
    bool sort_keys = false;
};

std::string to_json(const Value& value, const JsonStyle& style);

} // namespace vernier::jinja
