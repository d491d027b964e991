#pragma once

#include "engine/core/index.h"

namespace vernier {

/// Some bytes that must stay put from one step to another, both included.
struct Span {
    Index bytes;
    Index first_step;
    Index last_step;
};

} // namespace vernier
