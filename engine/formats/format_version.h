#pragma once

#include "engine/formats/json.h"

namespace vernier {

/// Throws an Error if `version` is above the `newest` that this release reads. `what` is "file" or "policy".
inline void refuse_newer_version(const JsonView& version, Index newest, std::string_view what = "file") {
    if (version.integer(1) > newest) {
        throw version.error(fmt::format("a newer Vernier wrote this {}; this one reads version {}", what, newest));
    }
}

/// For a file that is about to be written. Throws an Error if something of another format, or of a newer version, is
/// there.
inline void require_replaceable(const fs::path& path, std::string_view format, Index newest, std::string_view what) {
    if (has_format(path, format)) {
        refuse_newer_version(JsonDocument::load(path).root()["version"], newest, what);
    } else if (is_taken(path)) {
        throw bad_input("{}: this exists and is no {}; choose another name", path.string(), what);
    }
}

} // namespace vernier
