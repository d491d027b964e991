#include "engine/core/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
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

bool same_letters(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b,
                              [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

std::optional<double> unit_size(std::string_view unit) {
    for (std::size_t i = 0; i < binary_units.size(); ++i) {
        if (same_letters(unit, binary_units[i])) {
            return std::pow(1024.0, i);
        }
        if (same_letters(unit, decimal_units[i])) {
            return std::pow(1000.0, i);
        }
    }
    return std::nullopt;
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
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
    std::string_view unit = text.substr(end - text.data());
    unit.remove_prefix(std::min(unit.find_first_not_of(' '), unit.size()));
    const std::optional<double> size = unit_size(unit);
    if (error != std::errc{} || !size || std::isnan(amount) || amount < 0 || amount * *size > 0x1p62) {
        return std::nullopt;
    }
    return std::llround(amount * *size);
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t limit = 80;
    std::size_t end = std::min(text.size(), limit);
    while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) {
        --end; // not inside a UTF-8 sequence
    }
    std::string shown(text.substr(0, end));
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
    return end < text.size() ? shown + "..." : shown;
}

} // namespace vernier
