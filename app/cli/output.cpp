#include "app/cli/output.h"

#include "engine/formats/files.h"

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

} // namespace vernier::cli
