#pragma once

#include "engine/io/files.h"

namespace vernier::cli {

/// Writes to standard output at once. Returns false if its reader has gone, as a `head` does that has read enough, and
/// throws an Error for any other failure.
bool write_stdout(std::string_view text);

/// For a file that `--to` names. An earlier one of this `format` may be replaced, but any other might be a
/// model's config, or its weights. `what` names the format in the Error, like "plan".
void require_replaceable(const fs::path& path, std::string_view format, std::string_view what);

} // namespace vernier::cli
