#include "engine/backends/cuda/microbenchmarks.h"

#include "engine/backends/kernel_types.h"
#include "engine/backends/sweep.h"

namespace vernier::cuda {

std::optional<BenchmarkLaunch> benchmark_launch(const Microbenchmark& request, std::byte* memory, const Gpu& gpu) {
    if (request.kind == Microbenchmark::Kind::Empty) {
        return BenchmarkLaunch{gpu::Idle{}};
    }
    if (request.kind != Microbenchmark::Kind::Peak) {
        return BenchmarkLaunch{gpu::ResidentSweep{part_of_sweep(request, memory), gpu.multiprocessors}};
    }
    if (is_scaled(request.input)) {
        return std::nullopt;
    }
    const gpu::MultiplyAdd peak{kernel_format(request.input), request.passes, gpu.multiprocessors, 1,
                                reinterpret_cast<float*>(memory)};
    return BenchmarkLaunch{peak, static_cast<double>(peak.flops_in_a_pass())};
}

} // namespace vernier::cuda
