#include "engine/core/rates.h"

#include <fmt/core.h>

#include <array>

namespace vernier {
namespace {

/// Three digits, with the prefix that suits them.
std::string with_prefix(double amount, std::string_view unit) {
    constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
    std::size_t prefix = 0;
    for (; amount >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) {
        amount /= 1000;
    }
    return fmt::format("{:.{}f} {}{}", amount, amount < 9.995 ? 2 : amount < 99.95 ? 1 : 0, prefixes.at(prefix), unit);
}

} // namespace

std::string format_bandwidth(double bytes_per_second) {
    return with_prefix(bytes_per_second, "B/s");
}

std::string format_flop_rate(double flops_per_second) {
    return with_prefix(flops_per_second, "FLOP/s");
}

} // namespace vernier
