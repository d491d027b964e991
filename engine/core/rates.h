#pragma once

#include <string>

namespace vernier {

/// "46.2 GB/s"
std::string format_bandwidth(double bytes_per_second);
/// "231 GFLOP/s"
std::string format_flop_rate(double flops_per_second);

} // namespace vernier
