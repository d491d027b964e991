#pragma once

// The part of the backend that needs Vulkan's headers. It is in driver/, or no_driver.cpp stands in for it.

#include "engine/backends/gpu/options.h"
#include "engine/backends/vulkan/target.h"

namespace vernier::vulkan {

/// It holds part of the name of the device to use.
constexpr const char* device_variable = "VERNIER_VULKAN_DEVICE";

struct Found {
    Gpu gpu;
    std::string driver; ///< With its release.
    bool is_software = false;
};

/// The device that the environment names, or else the likeliest to be fast. Throws an Error that says why there
/// is none to use.
Found find_gpu();

/// What looking for a device has left in this process's memory, if anything has looked.
Index bytes_left_by_drivers();

/// What its driver would still give this process.
Index free_gpu_memory();

/// `target` is for that GPU.
std::unique_ptr<Device> open_gpu(GpuTarget target);

} // namespace vernier::vulkan
