#pragma once

#include <string_view>

namespace vernier {

/// Whether `glob` matches a run of whole components of a dotted path. Its syntax is the shell's.
bool matches_within(std::string_view glob, std::string_view path);

} // namespace vernier
