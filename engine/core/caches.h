#pragma once

#include "engine/core/index.h"

namespace vernier {

/// The most last-level cache that so many threads of this process can reach, as Linux reports it. Zero if it does not.
Index last_level_cache_bytes(Index threads);

} // namespace vernier
