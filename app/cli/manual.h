#pragma once

// The manual page and the shell's completion, made from the commands as they are declared, so neither can fall behind.

#include <string>

namespace CLI { // NOLINT(readability-identifier-naming): the library's
class App;
}

namespace vernier::cli {

/// In roff.
std::string manual_page(const CLI::App& program);
std::string bash_completion(const CLI::App& program);

} // namespace vernier::cli
