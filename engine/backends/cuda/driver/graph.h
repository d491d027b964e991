#pragma once

#include "engine/backends/cuda/driver/stream.h"

namespace vernier::cuda {

/// Captures the tasks as one CUDA graph, in which each stream becomes a branch. `kernels` has one for each task.
std::unique_ptr<GpuKernel> capture(std::span<const Task> tasks, std::vector<std::unique_ptr<GpuKernel>> kernels);

} // namespace vernier::cuda
