#pragma once

// The part of the backend that needs the CUDA toolkit. It is in driver/, or no_driver.cpp stands in for it.

#include "engine/backends/cuda/target.h"
#include "engine/runtime/device.h"

namespace vernier::cuda {

/// Whether a driver shows any GPU, usable or not.
bool is_any_gpu_visible();

/// The first GPU that CUDA_VISIBLE_DEVICES leaves. Throws an Error that says why there is none to use.
Gpu find_gpu();

/// Whether the installed cuBLASLt is right on that GPU when two of its products run at once.
bool may_overlap_products(const Gpu& gpu);

/// What is free on that GPU once this process has a context on it.
Index free_gpu_memory();

/// `target` is for that GPU.
std::unique_ptr<Device> open_gpu(GpuTarget target);

} // namespace vernier::cuda
