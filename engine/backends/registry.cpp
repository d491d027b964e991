#include "engine/backends/registry.h"

#include "engine/backends/cpu/backend.h"
#include "engine/backends/cuda/backend.h"
#include "engine/backends/cuda/driver.h"
#include "engine/backends/reference/backend.h"
#include "engine/backends/vulkan/backend.h"
#include "engine/backends/vulkan/driver.h"
#include "engine/core/error.h"

#include <array>

namespace vernier {
namespace {

constexpr std::array backends{&cpu::backend, &reference::backend, &cuda::backend, &vulkan::backend};

/// A software renderer is none. Loading the drivers takes time and memory, which a machine with no GPU is spared.
bool vulkan_has_a_gpu() {
    return (may_have_a_gpu() || environment(vulkan::device_variable)) && !vulkan::backend.why_unavailable() &&
           !vulkan::find_gpu().is_software;
}

/// CUDA comes before Vulkan.
const Backend* gpu_that_takes(const DeviceOptions& options) {
    if (cuda::backend.takes(options) && (options.gpu || !cuda::backend.why_unavailable())) {
        return &cuda::backend;
    }
    const bool has_vulkan = vulkan::backend.takes(options) && (options.gpu || vulkan_has_a_gpu());
    return has_vulkan ? &vulkan::backend : nullptr;
}

/// A GPU if there is one, unless the options ask for what only a CPU has. Options that only a GPU has choose one in
/// any case, so that the refusal says why there is none.
const Backend& automatic(const DeviceOptions& options) {
    if (const Backend* gpu = gpu_that_takes(options)) {
        return *gpu;
    }
    if (cpu::backend.takes(options)) {
        return cpu::backend;
    }
    if (vulkan::backend.takes(options)) {
        const std::string of_cuda =
            cuda::backend.takes(options)
                ? fmt::format("for cuda, {}; and ", cuda::backend.why_unavailable().value_or(""))
                : "";
        throw unmet("the options ask for a GPU, but {}for vulkan, {}", of_cuda,
                    vulkan::backend.why_unavailable().value_or("there is only a software renderer"));
    }
    return cuda::backend;
}

/// If "auto" passes over an NVIDIA GPU that is here, or over one that the user has named, why.
std::optional<std::string> why_not_the_gpu(const DeviceOptions& options) {
    if (&automatic(options) != &cpu::backend) {
        return std::nullopt;
    }
    if (cuda::is_any_gpu_visible()) {
        return cuda::backend.why_unavailable().value_or("--threads, --isa or --gemm asks for the CPU");
    }
    return environment(vulkan::device_variable) && vulkan::backend.takes(options) ? vulkan::backend.why_unavailable()
                                                                                  : std::nullopt;
}

const Backend& named(std::string_view name) {
    std::string known = "auto";
    for (const Backend* backend : backends) {
        if (name == backend->name) {
            return *backend;
        }
        known += fmt::format(", {}", backend->name);
    }
    throw bad_input("unknown device '{}'; the devices are {}", name, known);
}

} // namespace

std::vector<DeviceStatus> list_devices() {
    std::vector<DeviceStatus> devices;
    for (const Backend* backend : backends) {
        if (const std::optional<std::string> reason = backend->why_unavailable()) {
            devices.push_back({.spec = {.name = std::string(backend->name)}, .reason = *reason});
        } else {
            devices.push_back(
                {.spec = backend->make_target({})->spec(), .available = true, .variants = backend->variants()});
        }
    }
    return devices;
}

const Backend& find_backend(std::string_view name, const DeviceOptions& options) {
    const Backend& backend = name == "auto" ? automatic(options) : named(name);
    if (const std::optional<std::string> reason = options.gpu ? std::nullopt : backend.why_unavailable()) {
        throw unmet("device {} is not available: {}{}", backend.name, *reason,
                    &backend == &cuda::backend ? "; `vernier plan --target` needs no GPU" : "");
    }
    return backend;
}

Index bytes_left_by_search() {
    return vulkan::bytes_left_by_drivers();
}

void warn_if_not_the_gpu(std::string_view name, const DeviceOptions& options, Monitor& monitor) {
    if (const std::optional<std::string> reason = name == "auto" ? why_not_the_gpu(options) : std::nullopt) {
        monitor.warn(fmt::format("using the CPU and not the GPU: {}", *reason));
    }
}

} // namespace vernier
