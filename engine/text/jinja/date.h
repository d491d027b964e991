#pragma once

#include <string>

namespace vernier::jinja {

// A date is written like 2025-03-31.

std::string today();
/// strftime, in English, of the midnight that began that day. Throws an Error if it is no date.
std::string format_date(const std::string& date, const std::string& format);

} // namespace vernier::jinja
