#pragma once

#include "engine/core/index.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What Python's str does, on well-formed UTF-8. Each function spends what it costs.

namespace vernier::jinja {

std::vector<std::string_view> characters_of(std::string_view text);
Index count_characters(std::string_view text);

/// In linear time. npos if it is absent.
std::size_t find_text(std::string_view text, std::string_view part);

/// These drop any of `characters`, or without those white space.
std::string_view strip_left(std::string_view text, std::optional<std::string_view> characters = {});
std::string_view strip_right(std::string_view text, std::optional<std::string_view> characters = {});

/// Without a separator, at runs of white space. A negative `most` is no limit.
std::vector<std::string_view> split_text(std::string_view text, std::optional<std::string_view> separator, Index most);
std::string replace_text(std::string_view text, std::string_view old, std::string_view replacement, Index most);

std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);

/// As repr() writes it.
std::string quote_for_python(std::string_view text);
/// As json.dumps() writes it.
std::string quote_for_json(std::string_view text, bool ascii_only);

} // namespace vernier::jinja
