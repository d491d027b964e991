#include "engine/backends/registry.h"

#include "engine/backends/cpu/backend.h"
#include "engine/backends/cuda/backend.h"
#include "engine/backends/cuda/driver.h"
#include "engine/backends/reference/backend.h"
#include "engine/core/error.h"

#include <array>

namespace vernier {
namespace {

constexpr std::array backends{&cpu::backend, &reference::backend, &cuda::backend};

/// A GPU if there is one, unless the options ask for what only a CPU has. Options that only a GPU has choose one in
/// any case, so that the refusal says why there is none.
const Backend& automatic(const DeviceOptions& options) {
    const bool on_gpu =
        !cpu::backend.takes(options) || (cuda::backend.takes(options) && !cuda::backend.why_unavailable());
    return on_gpu ? cuda::backend : cpu::backend;
}

/// If "auto" passes over a GPU that is here, why.
std::optional<std::string> why_not_the_gpu(const DeviceOptions& options) {
    if (&automatic(options) == &cuda::backend || !cuda::is_any_gpu_visible()) {
        return std::nullopt;
    }
    return cuda::backend.why_unavailable().value_or("--threads, --isa or --gemm asks for the CPU");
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
        throw unmet("device {} is not available: {}; `vernier plan --target` needs no GPU", backend.name, *reason);
    }
    return backend;
}

void warn_if_not_the_gpu(std::string_view name, const DeviceOptions& options, Monitor& monitor) {
    if (const std::optional<std::string> reason = name == "auto" ? why_not_the_gpu(options) : std::nullopt) {
        monitor.warn(fmt::format("using the CPU and not the GPU: {}", *reason));
    }
}

} // namespace vernier
