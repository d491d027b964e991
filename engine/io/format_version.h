#pragma once

#include "engine/io/json.h"

namespace vernier {

/// Throws an Error if `version` is above the `newest` that this release reads. `what` is "file" or "policy".
inline void refuse_newer_version(const JsonView& version, Index newest, std::string_view what = "file") {
    if (version.integer(1) > newest) {
        throw version.error(fmt::format("a newer Vernier wrote this {}; this one reads version {}", what, newest));
    }
}

} // namespace vernier
