#pragma once

// The CUDA runtime's errors as exceptions, and its objects as owners.

#include "engine/core/index.h"

#include <cstddef>
#include <memory>
#include <string_view>

#include <cuda_runtime_api.h>

namespace vernier::cuda {

/// Throws an Error unless the call succeeded. `action` completes "CUDA failed to ...".
void check(cudaError_t status, std::string_view action);

/// A failure to free is dropped. It can only be a sticky error, which some other call reports.
template <auto Free>
struct Freeing {
    void operator()(auto* object) const { Free(object); }
};

template <class Handle, auto Free>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Freeing<Free>>;

using GpuMemory = Owner<std::byte*, cudaFree>;
using PinnedMemory = Owner<std::byte*, cudaFreeHost>;
using StreamHandle = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;

/// Aligned to 256 bytes. Throws an Error that says how much is free if there is no room.
GpuMemory allocate_on_gpu(Index bytes);
PinnedMemory allocate_pinned(Index bytes);
/// It does not wait for the default stream, which nothing here uses.
StreamHandle make_stream_handle();
Event make_event();

} // namespace vernier::cuda
