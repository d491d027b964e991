// The runtime's functions that allocate, copy and fill memory.

#include "tests/simt/runtime/device.h"

#include <cstring>

using namespace vernier::simt;

namespace {

enum class Place : std::uint8_t { Device, Pinned, Pageable };

struct Copy {
    void* to;
    const void* from;
    std::size_t bytes;
    Place target;
    Place source;
};

Place place_of(const void* address, std::size_t bytes) {
    const Device& gpu = device();
    if (gpu.memory.holds(address, bytes)) {
        return Place::Device;
    }
    if (gpu.pinned.holds(address, bytes)) {
        return Place::Pinned;
    }
    require(address != nullptr && gpu.memory.near(address) == nullptr && gpu.pinned.near(address) == nullptr,
            cudaErrorInvalidValue, "a range is null or leaves its allocation");
    return Place::Pageable;
}

cudaMemcpyKind kind_of(const Copy& copy) {
    if (copy.source == Place::Device) {
        return copy.target == Place::Device ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost;
    }
    return copy.target == Place::Device ? cudaMemcpyHostToDevice : cudaMemcpyHostToHost;
}

bool overlaps(const Copy& copy) {
    return number_of(copy.to) < number_of(copy.from) + copy.bytes &&
           number_of(copy.from) < number_of(copy.to) + copy.bytes;
}

void touch(Place place, const void* address, std::size_t bytes, Access access) {
    Device& gpu = device();
    if (place == Place::Device) {
        gpu.touch(address, bytes, access);
    } else if (place == Place::Pinned) {
        if (!gpu.pinned.holds(address, bytes)) {
            throw Fault{cudaErrorIllegalAddress, "its pinned memory was freed"};
        }
        gpu.footprints.touch(address, bytes, access);
    }
}

void run(const Copy& copy) {
    touch(copy.source, copy.from, copy.bytes, Access::Read);
    touch(copy.target, copy.to, copy.bytes, Access::Write);
    std::memcpy(copy.to, copy.from, copy.bytes);
    if (kind_of(copy) == cudaMemcpyHostToDevice) {
        ++(copy.source == Place::Pinned ? device().counts.pinned_uploads : device().counts.pageable_uploads);
    }
}

/// A pageable source is staged before the call returns, and a pageable target is filled by then. Pinned memory is
/// touched only when the copy runs. A graph keeps nothing but the addresses.
void submit_copy(Stream& stream, Copy copy) {
    const bool captured = stream.capture != nullptr;
    const bool on_host = kind_of(copy) == cudaMemcpyHostToHost;
    std::shared_ptr<std::vector<char>> staged;
    if (!captured && !on_host && copy.source == Place::Pageable) {
        const auto* first = static_cast<const char*>(copy.from);
        staged = std::make_shared<std::vector<char>>(first, first + copy.bytes);
        copy.from = staged->data();
    }
    submit(stream, {text("cudaMemcpyAsync of ", copy.bytes, " bytes"), [copy, staged] { run(copy); }});
    if (!captured && (on_host || copy.target == Place::Pageable)) {
        device().run_until(stream.clock);
    }
}

void* allocate(Allocations& allocations, std::size_t bytes) {
    require_relaxed_captures();
    if (bytes == 0) {
        return nullptr;
    }
    ++device().counts.allocations;
    return allocations.add(bytes);
}

void release(Allocations& allocations, void* start) {
    if (start != nullptr) {
        require_relaxed_captures();
        device().run_until(device().queues.pushed());
        require(allocations.remove(start), cudaErrorInvalidValue, "no such allocation starts at the freed address");
    }
}

std::size_t free_bytes(const Device& gpu) {
    return gpu.spec.memory_bytes - gpu.memory.bytes();
}

} // namespace

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
    return call([&](Device& gpu) {
        *free = free_bytes(gpu);
        *total = gpu.spec.memory_bytes;
    });
}

cudaError_t cudaMalloc(void** start, std::size_t bytes) {
    return call([&](Device& gpu) {
        require(bytes <= free_bytes(gpu), cudaErrorMemoryAllocation);
        *start = allocate(gpu.memory, bytes);
    });
}

cudaError_t cudaMallocHost(void** start, std::size_t bytes) {
    return call([&](Device& gpu) { *start = allocate(gpu.pinned, bytes); });
}

cudaError_t cudaFree(void* start) {
    return call([&](Device& gpu) { release(gpu.memory, start); });
}

cudaError_t cudaFreeHost(void* start) {
    return call([&](Device& gpu) { release(gpu.pinned, start); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return call([&](Device&) {
        if (bytes == 0) {
            return;
        }
        const Copy copy{to, from, bytes, place_of(to, bytes), place_of(from, bytes)};
        require(kind == cudaMemcpyDefault || kind == kind_of(copy), cudaErrorInvalidValue,
                "the pointers of a copy do not match its direction");
        require(!overlaps(copy), cudaErrorInvalidValue, "the ranges of a copy overlap");
        submit_copy(stream_of(stream), copy);
    });
}

cudaError_t cudaMemsetAsync(void* start, int value, std::size_t bytes, cudaStream_t stream) {
    return call([&](Device& gpu) {
        if (bytes == 0) {
            return;
        }
        require(gpu.memory.holds(start, bytes), cudaErrorInvalidValue, "a range to fill is not all device memory");
        const auto fill = [=] {
            device().touch(start, bytes, Access::Write);
            std::memset(start, value, bytes);
        };
        submit(stream_of(stream), {text("cudaMemsetAsync of ", bytes, " bytes"), fill});
    });
}
