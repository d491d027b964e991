#include "engine/core/glob.h"

#include <fmt/core.h>

#include <fnmatch.h>

namespace vernier {

bool matches_within(std::string_view glob, std::string_view path) {
    return fnmatch(fmt::format("*.{}.*", glob).c_str(), fmt::format(".{}.", path).c_str(), 0) == 0;
}

} // namespace vernier
