#pragma once

#include "tests/simt/runtime/allocations.h"
#include "tests/simt/runtime/footprints.h"
#include "tests/simt/runtime/queues.h"
#include "tests/simt/runtime/streams.h"
#include "tests/simt/simt.h"

#include <map>
#include <random>
#include <thread>

namespace vernier::simt {

/// Thrown by a call of the runtime that fails and leaves the GPU usable. A reason, if there is one, is printed.
struct Refusal {
    cudaError_t error;
    std::string why;
};

inline void require(bool holds, cudaError_t error = cudaErrorInvalidValue, const char* why = "") {
    if (!holds) {
        throw Refusal{error, why};
    }
}

/// No handle is given out twice, so the use of a destroyed one shows.
template <class Handle, class Object>
struct Handles {
    std::map<Handle, Object> objects;

    Handle add(Object object) {
        static std::uintptr_t last = 0x1000;                  // The smallest numbers name NVIDIA's special streams.
        const auto handle = reinterpret_cast<Handle>(++last); // NOLINT(performance-no-int-to-ptr): it is opaque.
        objects.emplace(handle, std::move(object));
        return handle;
    }

    Object& operator[](Handle handle) {
        const auto found = objects.find(handle);
        require(found != objects.end(), cudaErrorInvalidResourceHandle, "a handle is destroyed or was never created");
        return found->second;
    }

    void remove(Handle handle) {
        (*this)[handle];
        objects.erase(handle);
    }
};

/// All the state of the inserted GPU.
struct Device {
    explicit Device(const Gpu& inserted);

    /// Runs all that `goal` waits for, and nothing else.
    void run_until(const Clock& goal);
    /// Throws a Fault unless the running job may touch this range of device memory.
    void touch(const void* address, std::size_t bytes, Access access);
    /// Keeps the first fault.
    void fail(const Fault& cause);
    std::size_t shared_bytes_limit() const;

    Gpu spec;
    Counts counts;
    std::mt19937_64 random;

    Fault fault{cudaSuccess, ""};
    std::map<std::thread::id, cudaError_t> last_errors;
    std::int64_t failing_kernel = -1; ///< The count of kernels at which the planned error comes.
    cudaError_t planned_error = cudaSuccess;

    Allocations memory;
    Allocations pinned;
    Queues queues;
    Footprints footprints;
    const Work* running = nullptr;

    Handles<cudaStream_t, Stream> streams;
    Handles<cudaEvent_t, Event> events;
    Handles<cudaGraph_t, Graph> graphs;
    Handles<cudaGraphExec_t, Executable> executables;
    std::map<const void*, std::size_t> raised_shared_bytes; ///< By kernel.
};

Device& device();

/// Runs the body of a function of the runtime, and returns what that function does.
cudaError_t call(const std::function<void(Device&)>& body);

} // namespace vernier::simt
