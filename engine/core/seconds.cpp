#include "engine/core/seconds.h"

#include <fmt/core.h>

#include <array>

namespace vernier {

std::string format_seconds(double seconds) {
    constexpr std::array units{"s", "ms", "us", "ns"};
    std::size_t unit = 0;
    for (; seconds > 0 && seconds < 1 && unit + 1 < units.size(); ++unit) {
        seconds *= 1000;
    }
    const int decimals = (seconds < 100 ? 1 : 0) + (seconds < 10 ? 1 : 0);
    return fmt::format("{:.{}f} {}", seconds, seconds > 0 ? decimals : 0, units.at(unit));
}

} // namespace vernier
