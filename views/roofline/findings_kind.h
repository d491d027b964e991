#pragma once

#include <cstdint>

namespace vernier::views {

/// The roofline panel's pages beside the profile's.
enum class FindingsKind : std::uint8_t { Tuning, Layout, Sweep, Scaling };

} // namespace vernier::views
