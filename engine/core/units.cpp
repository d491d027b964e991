#include "engine/core/units.h"

#include "engine/core/strings.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace vernier {
namespace {

constexpr std::array<std::string_view, 7> binary_units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
constexpr std::array<std::string_view, 7> decimal_units{"", "kB", "MB", "GB", "TB", "PB", "EB"};
constexpr std::array<std::string_view, 7> flop_units{"FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP", "EFLOP"};

std::string scaled(double amount, double base, const std::array<std::string_view, 7>& units) {
    std::size_t unit = 0;
    for (; amount >= base && unit + 1 < units.size(); ++unit) {
        amount /= base;
    }
    const int decimals = amount < 10 ? 2 : 1;
    return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : decimals, units[unit]);
}

std::optional<double> unit_size(std::string_view unit) {
    for (std::size_t i = 0; i < binary_units.size(); ++i) {
        if (lowercase(unit) == lowercase(binary_units[i])) {
            return std::pow(1024.0, i);
        }
        if (lowercase(unit) == lowercase(decimal_units[i])) {
            return std::pow(1000.0, i);
        }
    }
    return std::nullopt;
}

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

std::string format_bytes(Index bytes) {
    return scaled(static_cast<double>(bytes), 1024, binary_units);
}

std::string format_count(Index count) {
    std::string digits = std::to_string(count);
    for (Index at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) {
        digits.insert(at, 1, ',');
    }
    return digits;
}

std::string format_flops(double flops) {
    return scaled(flops, 1000, flop_units);
}

std::string format_bandwidth(double bytes_per_second) {
    return with_prefix(bytes_per_second, "B/s");
}

std::string format_flop_rate(double flops_per_second) {
    return with_prefix(flops_per_second, "FLOP/s");
}

std::string format_seconds(double seconds) {
    constexpr std::array units{"s", "ms", "us", "ns"};
    std::size_t unit = 0;
    for (; seconds > 0 && seconds < 1 && unit + 1 < units.size(); ++unit) {
        seconds *= 1000;
    }
    const int decimals = (seconds < 100 ? 1 : 0) + (seconds < 10 ? 1 : 0);
    return fmt::format("{:.{}f} {}", seconds, seconds > 0 ? decimals : 0, units.at(unit));
}

std::string format_duration(double seconds) {
    const Index whole = std::llround(seconds);
    if (whole < 60) {
        return fmt::format("{} s", whole);
    }
    if (whole < 3600) {
        return fmt::format("{} min {:02} s", whole / 60, whole % 60);
    }
    return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::optional<Index> parse_bytes(std::string_view text) {
    double amount = 0;
    const auto [end, error] = leading_number(text, amount);
    const std::optional<double> size = unit_size(trimmed(text.substr(end - text.data())));
    if (error != std::errc{} || !size || std::isnan(amount) || amount < 0 || amount * *size > 0x1p62) {
        return std::nullopt;
    }
    return std::llround(amount * *size);
}

} // namespace vernier
