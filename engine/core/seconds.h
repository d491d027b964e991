#pragma once

#include <string>

namespace vernier {

/// For a time that may be far below a second: "2.26 s", "41.0 ms", "850 us".
std::string format_seconds(double seconds);

} // namespace vernier
