#pragma once

#include <string_view>

namespace vernier {

/// Whether `glob` matches a run of whole components of a dotted path. `*` stands for any text and `?` for one
/// character.
bool matches_within(std::string_view glob, std::string_view path);

} // namespace vernier
