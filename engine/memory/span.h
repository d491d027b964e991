#pragma once

#include "engine/core/index.h"

#include <limits>

namespace vernier {

/// Some bytes that must stay put from one step to another, both included.
struct Span {
    Index bytes;
    Index first_step;
    Index last_step;
};

/// The size of the buffers of an arena that needs only one.
inline constexpr Index one_buffer = std::numeric_limits<Index>::max();

} // namespace vernier
