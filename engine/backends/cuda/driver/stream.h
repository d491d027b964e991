#pragma once

#include "engine/backends/cuda/driver/handles.h"
#include "engine/backends/cuda/driver/watchdog.h"
#include "engine/runtime/device.h"

namespace vernier::cuda {

struct GpuBuffer final : Buffer {
    GpuMemory memory;
    std::byte* start = nullptr; ///< Within it, aligned as was asked.
};

/// Null for an empty view.
std::byte* address(BufferView view);

class GpuKernel : public Kernel {
public:
    virtual void enqueue(cudaStream_t stream) const = 0;
};

std::unique_ptr<Stream> make_gpu_stream(std::shared_ptr<Watchdog> watchdog);

} // namespace vernier::cuda
