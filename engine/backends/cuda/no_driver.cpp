#include "engine/backends/cuda/driver.h"
#include "engine/core/error.h"

#ifndef VERNIER_CUDA

namespace vernier::cuda {

bool is_any_gpu_visible() {
    return false;
}

Gpu find_gpu() {
    throw unmet("this build was made without the CUDA toolkit");
}

bool may_overlap_products(const Gpu& /*gpu*/) {
    internal_fault("no GPU was found");
}

Index free_gpu_memory() {
    internal_fault("no GPU was found");
}

std::unique_ptr<Device> open_gpu(GpuTarget /*target*/) {
    internal_fault("no GPU was found");
}

} // namespace vernier::cuda

#endif
