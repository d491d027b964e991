#include "engine/backends/vulkan/driver.h"
#include "engine/core/error.h"

#ifndef VERNIER_VULKAN

namespace vernier::vulkan {

Found find_gpu() {
    throw unmet("this build was made without Vulkan's headers and glslc");
}

Index bytes_left_by_drivers() {
    return 0;
}

Index free_gpu_memory() {
    internal_fault("no GPU was found");
}

std::unique_ptr<Device> open_gpu(GpuTarget /*target*/) {
    internal_fault("no GPU was found");
}

} // namespace vernier::vulkan

#endif
