#include "engine/core/monitor.h"

#include "engine/core/units.h"

#include <array>
#include <cmath>

namespace vernier {

std::string to_string(const Progress& progress) {
    constexpr std::array units{"bytes", "steps", "rows", "cases"};
    std::string text = progress.unit == Progress::Unit::Bytes
                           ? fmt::format("{} of {}", format_bytes(progress.done), format_bytes(progress.total))
                           : fmt::format("{} of {} {}", format_count(progress.done), format_count(progress.total),
                                         units.at(static_cast<std::size_t>(progress.unit)));
    if (progress.tokens > 0 && progress.seconds > 0) {
        const double rate = static_cast<double>(progress.tokens) / progress.seconds;
        text += fmt::format(", {} {}/s", format_count(std::llround(rate)), progress.counted);
    }
    if (const std::optional<double> left = progress.seconds_left(); left && progress.done < progress.total) {
        text += fmt::format(", about {} left", format_duration(*left));
    }
    return text;
}

} // namespace vernier
