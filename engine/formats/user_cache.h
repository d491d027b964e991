#pragma once

#include "engine/core/platform.h"
#include "engine/formats/files.h"

namespace vernier {

/// Where Vernier keeps what it can make again.
inline fs::path user_cache_folder() {
    const fs::path home = environment("HOME").value_or(".");
    return fs::path(environment("XDG_CACHE_HOME").value_or(home / ".cache")) / "vernier";
}

} // namespace vernier
