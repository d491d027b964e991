#pragma once

#include <string>
#include <string_view>

namespace vernier::report {

/// Text for HTML or XML, between tags or in quotes. What neither may hold becomes U+FFFD.
std::string escaped(std::string_view text);

} // namespace vernier::report
