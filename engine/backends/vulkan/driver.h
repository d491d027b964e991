#pragma once

// The part of the backend that needs Vulkan's headers. It is in driver/, or no_driver.cpp stands in for it.

#include "engine/backends/gpu/options.h"
#include "engine/backends/vulkan/target.h"

namespace vernier::vulkan {

struct Found {
    Gpu gpu;
    std::string driver; ///< With its release.
    bool is_software = false;
};

/// The device that VERNIER_VULKAN_DEVICE names, or else the likeliest to be fast. Throws an Error that says why there
/// is none to use.
Found find_gpu();

/// What its driver would still give this process.
Index free_gpu_memory();

/// `target` is for that GPU.
std::unique_ptr<Device> open_gpu(GpuTarget target);

} // namespace vernier::vulkan
