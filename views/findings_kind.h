#pragma once

#include <cstdint>

namespace vernier::views {

/// Which job some findings come from. The roofline panel has a page for each of the first four.
enum class FindingsKind : std::uint8_t { Tuning, Layout, Sweep, Scaling, Rates, Scores };

} // namespace vernier::views
