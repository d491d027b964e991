#pragma once

#include "engine/backends/gpu/program.h"
#include "engine/runtime/microbenchmark.h"

namespace vernier::gpu {

struct BenchmarkLaunch {
    Launch launch;
    double peak_flops = 0; ///< As in PreparedBenchmark.
};

/// `memory` is the address of `request.memory`. Peak is in fp32, and in the types of the mma instruction.
std::optional<BenchmarkLaunch> benchmark_launch(const Microbenchmark& request, std::byte* memory, const Gpu& gpu);

} // namespace vernier::gpu
