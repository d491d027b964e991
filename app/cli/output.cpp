#include "app/cli/output.h"

#include "engine/io/json.h"

#include <cerrno>
#include <cstdio>

namespace vernier::cli {

bool write_stdout(std::string_view text) {
    const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    if (!written && errno != EPIPE) {
        throw file_error("standard output", "write", errno);
    }
    return written;
}

void require_replaceable(const fs::path& path, std::string_view format, std::string_view what) {
    if (path_exists(path) && !has_format(path, format)) {
        throw bad_input("{}: this exists and is no {}; choose another --to", path.string(), what);
    }
}

} // namespace vernier::cli
