#pragma once

// What the tests, and the model of cuBLASLt, see of the emulated GPU.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include <cuda_runtime_api.h>

namespace vernier::simt {

struct Gpu {
    int capability = 90; ///< 80, 89 or 90. It sets the limit on shared memory too.
    std::size_t memory_bytes = std::size_t{8} << 30;
    std::uint64_t seed = 0; ///< Decides the order of lanes, warps, blocks and streams.
};

/// Replaces the GPU with a new one, which has no fault and whose counts are zero. Nothing of the old one is in use.
void insert(const Gpu& gpu);
const Gpu& gpu();

/// What the first fault was, and where. Empty if there was none. A fault is sticky, as on a real GPU: every later call
/// of the runtime fails.
std::string fault();

/// Makes the GPU fail with this sticky error, once it has run this many more kernels.
void fail_after(std::int64_t kernels, cudaError_t error);

struct Counts {
    std::int64_t kernels = 0; ///< That ran, within graphs or not.
    std::int64_t graph_launches = 0;
    std::int64_t allocations = 0;    ///< Of device or pinned memory.
    std::int64_t pinned_uploads = 0; ///< That ran, like the kernels.
    std::int64_t pageable_uploads = 0;
    std::int64_t widest_graph = 0; ///< The most streams that had work in one capture.
};

const Counts& counts();

/// Puts a library's work on a stream, like a kernel: it is captured or deferred. Within it, reads() and writes()
/// declare each range of device memory before it is touched, which checks its bounds and that no other stream races for
/// it.
cudaError_t enqueue(cudaStream_t stream, std::string name, std::function<void()> work);
/// False, with a fault, if the range must not be touched.
[[nodiscard]] bool reads(const void* address, std::size_t bytes);
[[nodiscard]] bool writes(void* address, std::size_t bytes);

} // namespace vernier::simt
