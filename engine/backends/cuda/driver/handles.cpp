#include "engine/backends/cuda/driver/handles.h"

#include "engine/backends/cuda/driver.h"
#include "engine/core/error.h"
#include "engine/core/units.h"

namespace vernier::cuda {

void check(cudaError_t status, std::string_view action) {
    if (status != cudaSuccess) {
        cudaGetLastError(); // Or the next launch would be blamed for it.
        throw unmet("CUDA failed to {}: {} ({})", action, cudaGetErrorString(status), cudaGetErrorName(status));
    }
}

GpuMemory allocate_on_gpu(Index bytes) {
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        throw unmet("the GPU is out of memory: {} more is needed, and {} is free. Another program may be "
                    "using it; a smaller --batch or --seq, or --policy bf16-lean, needs less",
                    format_bytes(bytes), format_bytes(free_gpu_memory()));
    }
    check(status, "allocate memory");
    return GpuMemory(static_cast<std::byte*>(memory));
}

PinnedMemory allocate_pinned(Index bytes) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pin host memory");
    return PinnedMemory(static_cast<std::byte*>(memory));
}

StreamHandle make_stream_handle() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    return StreamHandle(stream);
}

Event make_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    return Event(event);
}

} // namespace vernier::cuda
