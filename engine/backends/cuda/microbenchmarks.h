#pragma once

#include "engine/backends/cuda/program.h"
#include "engine/runtime/microbenchmark.h"

namespace vernier::cuda {

struct BenchmarkLaunch {
    gpu::Launch launch;
    double peak_flops = 0; ///< As in PreparedBenchmark.
};

/// `memory` is the address of `request.memory`. There is no Peak for fp8, which only cuBLASLt multiplies.
std::optional<BenchmarkLaunch> benchmark_launch(const Microbenchmark& request, std::byte* memory, const Gpu& gpu);

} // namespace vernier::cuda
