#include "engine/backends/registry.h"

#include "engine/backends/cpu/backend.h"
#include "engine/backends/reference/backend.h"
#include "engine/core/error.h"

#include <array>

namespace vernier {
namespace {

/// Fastest first.
constexpr std::array backends{&cpu::backend, &reference::backend};

struct Absent {
    std::string_view name;
    std::string_view reason;
};

/// Devices that a user may well ask for. That is a request that cannot be met, and not a typing mistake.
constexpr std::array absent{Absent{"cuda", "this build has no CUDA backend"}};

} // namespace

std::vector<DeviceStatus> list_devices() {
    std::vector<DeviceStatus> devices;
    devices.reserve(backends.size() + absent.size());
    for (const Backend* backend : backends) {
        devices.push_back(
            {.spec = backend->make_target({})->spec(), .available = true, .variants = backend->variants()});
    }
    for (const auto& [name, reason] : absent) {
        devices.push_back({.spec = {.name = std::string(name)}, .reason = std::string(reason)});
    }
    return devices;
}

const Backend& find_backend(std::string_view name) {
    std::string known = "auto";
    for (const Backend* backend : backends) {
        if (name == backend->name || name == "auto") {
            return *backend;
        }
        known += fmt::format(", {}", backend->name);
    }
    for (const Absent& device : absent) {
        if (name == device.name) {
            throw unmet("device {} is not available: {}", name, device.reason);
        }
    }
    throw bad_input("unknown device '{}'; the devices are {}", name, known);
}

} // namespace vernier
