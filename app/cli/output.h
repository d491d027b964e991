#pragma once

#include <string_view>

namespace vernier::cli {

/// Writes to standard output at once. Returns false if its reader has gone, as a `head` does that has read enough, and
/// throws an Error for any other failure.
bool write_stdout(std::string_view text);

} // namespace vernier::cli
