#pragma once

#include "engine/core/index.h"

#include <optional>
#include <string>
#include <string_view>

namespace vernier {

inline constexpr double giga = 1e9;
constexpr Index mebibyte = Index{1} << 20;

/// "474.7 MiB"
std::string format_bytes(Index bytes);
/// "124,439,808"
std::string format_count(Index count);
/// "796.1 GFLOP"
std::string format_flops(double flops);
/// "46.2 GB/s"
std::string format_bandwidth(double bytes_per_second);
/// "231 GFLOP/s"
std::string format_flop_rate(double flops_per_second);
/// For a time that may be far below a second: "2.26 s", "41.0 ms", "850 us".
std::string format_seconds(double seconds);
/// "42 s", "3 min 05 s", "2 h 10 min"
std::string format_duration(double seconds);

/// Reads "1048576", "900MiB" or "1.5 GB".
std::optional<Index> parse_bytes(std::string_view text);

} // namespace vernier
