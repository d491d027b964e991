#pragma once

#include "engine/core/index.h"

#include <optional>
#include <string>
#include <string_view>

namespace vernier {

constexpr Index mebibyte = Index{1} << 20;

/// "474.7 MiB"
std::string format_bytes(Index bytes);
/// "124,439,808"
std::string format_count(Index count);
/// "796.1 GFLOP"
std::string format_flops(double flops);
/// "42 s", "3 min 05 s", "2 h 10 min"
std::string format_duration(double seconds);

/// Reads "1048576", "900MiB" or "1.5 GB".
std::optional<Index> parse_bytes(std::string_view text);

} // namespace vernier
