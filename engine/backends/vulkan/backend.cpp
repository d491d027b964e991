#include "engine/backends/vulkan/backend.h"

#include "engine/backends/vulkan/driver.h"
#include "engine/core/error.h"

namespace vernier::vulkan {
namespace {

DeviceOptions resolve(const DeviceOptions& options) {
    return gpu::resolve_options(options, "vulkan", "tiled");
}

GpuTarget target_for(const DeviceOptions& options) {
    const DeviceOptions chosen = resolve(options);
    return {{options.gpu ? *options.gpu : find_gpu().gpu, chosen.gemm == "tiled"}, chosen.streams.value_or(1)};
}

/// Without cooperative matrices the two would run the same code.
std::vector<Variant> variants() {
    std::vector<Variant> all{{"tiled", {.gemm = "tiled"}}};
    if (target_for({}).machine().cooperative) {
        all.push_back({"plain", {.gemm = "plain"}});
    }
    return all;
}

Index memory_to_plan_for(const DeviceOptions& options) {
    if (options.gpu) {
        return options.gpu->memory_bytes;
    }
    // Where the memory is the host's, a plan's size counts the whole process, which the GPU's heap need not hold.
    const Found found = find_gpu();
    return found.gpu.shares_host_memory ? std::min(available_memory(), free_gpu_memory() + allowances.on_host)
                                        : free_gpu_memory();
}

} // namespace

const Backend backend{
    .name = "vulkan",
    .variants = variants,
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
    .takes = [](const DeviceOptions& options) { return !gpu::refuse_options(options, "vulkan", "tiled"); },
    .available_memory = memory_to_plan_for,
    .driver_release = [] { return find_gpu().driver; },
};

} // namespace vernier::vulkan
