#include "engine/backends/gpu/microbenchmarks.h"

#include "engine/backends/kernel_types.h"
#include "engine/backends/sweep.h"

namespace vernier::gpu {

std::optional<BenchmarkLaunch> benchmark_launch(const Microbenchmark& request, std::byte* memory, const Gpu& gpu) {
    if (request.kind == Microbenchmark::Kind::Empty) {
        return BenchmarkLaunch{Idle{}};
    }
    if (request.kind != Microbenchmark::Kind::Peak) {
        return BenchmarkLaunch{ResidentSweep{part_of_sweep(request, memory), gpu.multiprocessors}};
    }
    if (is_scaled(request.input) || (request.input != DType::F32 && !gpu.has_mma())) {
        return std::nullopt;
    }
    const MultiplyAdd peak{kernel_format(request.input), request.passes, gpu.multiprocessors, 1,
                           reinterpret_cast<float*>(memory)};
    return BenchmarkLaunch{peak, static_cast<double>(peak.flops_in_a_pass())};
}

} // namespace vernier::gpu
