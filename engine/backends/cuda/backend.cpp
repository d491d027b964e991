#include "engine/backends/cuda/backend.h"

#include "engine/backends/cuda/driver.h"
#include "engine/backends/gpu/options.h"

namespace vernier::cuda {
namespace {

DeviceOptions resolve(const DeviceOptions& options) {
    return gpu::resolve_options(options, "cuda", "cublaslt");
}

GpuTarget target_for(const DeviceOptions& options) {
    const DeviceOptions chosen = resolve(options);
    Gpu gpu = options.gpu ? *options.gpu : find_gpu();
    const Index streams = options.gpu || may_overlap_products(gpu) ? chosen.streams.value_or(1) : 1;
    return {{std::move(gpu), chosen.gemm == "cublaslt"}, streams};
}

Index memory_to_plan_for(const DeviceOptions& options) {
    // A plan's size counts the context, which is there already when the driver is asked.
    return options.gpu ? options.gpu->memory_bytes
                       : std::min(free_gpu_memory() + context_bytes, find_gpu().memory_bytes);
}

} // namespace

const Backend backend{
    .name = "cuda",
    .variants = [] { return std::vector<Variant>{{"cublaslt", {.gemm = "cublaslt"}}, {"plain", {.gemm = "plain"}}}; },
    .resolve = resolve,
    .make_target = [](const DeviceOptions& options) -> std::unique_ptr<Target> {
        return std::make_unique<GpuTarget>(target_for(options));
    },
    .open =
        [](const DeviceOptions& options) {
            ensure(!options.gpu, "only the GPU that is here is opened");
            return open_gpu(target_for(options));
        },
    .why_unavailable = [] { return gpu::why_it_fails(find_gpu); },
    .takes = [](const DeviceOptions& options) { return !gpu::refuse_options(options, "cuda", "cublaslt"); },
    .available_memory = memory_to_plan_for,
    .driver_release = nvidia_driver_release,
    .gives_each_rank_its_own = true,
};

} // namespace vernier::cuda
