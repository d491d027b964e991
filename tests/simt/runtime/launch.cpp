// The launch of a kernel, and its limits.

#include "tests/simt/executor/grid.h"
#include "tests/simt/runtime/device.h"

#include <cstdlib>

#include <cxxabi.h>

namespace vernier::simt {
namespace {

constexpr std::size_t default_shared_bytes = std::size_t{48} << 10;
constexpr std::size_t most_arguments_bytes = 32764;

/// A function has no name at run time, but the type of its arguments has.
std::string name_of(const Kernel& kernel) {
    const std::unique_ptr<char, void (*)(void*)> type(
        abi::__cxa_demangle(kernel.arguments_type->name(), nullptr, nullptr, nullptr), std::free);
    return text("kernel(", type ? type.get() : kernel.arguments_type->name(), ")");
}

void check_limits(const Device& gpu, const Launch& launch, std::size_t arguments_bytes) {
    const auto limit = [&](const char* what, std::size_t value, std::size_t least, std::size_t most,
                           cudaError_t error) {
        if (value < least || value > most) {
            throw Refusal{error,
                          text(name_of(launch.kernel), ": ", what, " is ", value, ", not ", least, " to ", most)};
        }
    };
    const auto raised = gpu.raised_shared_bytes.find(reinterpret_cast<const void*>(launch.kernel.function));
    limit("blockDim.x", launch.threads, 1, most_threads, cudaErrorInvalidConfiguration);
    limit("gridDim.x", launch.blocks.x, 1, 0x7FFF'FFFF, cudaErrorInvalidConfiguration);
    limit("gridDim.y", launch.blocks.y, 1, 0xFFFF, cudaErrorInvalidConfiguration);
    limit("gridDim.z", launch.blocks.z, 1, 0xFFFF, cudaErrorInvalidConfiguration);
    limit("the size of its arguments", arguments_bytes, 0, most_arguments_bytes, cudaErrorInvalidValue);
    limit("the size of its shared memory", launch.shared_bytes, 0,
          raised != gpu.raised_shared_bytes.end() ? raised->second : default_shared_bytes, cudaErrorInvalidValue);
    require(launch.threads % warp_size == 0, cudaErrorNotSupported, "a block with a partial warp has no model");
}

} // namespace

void launch(const Launch& launch, cudaStream_t stream, const void* arguments, std::size_t arguments_bytes) {
    call([&](Device& gpu) {
        check_limits(gpu, launch, arguments_bytes);
        const auto* first = static_cast<const char*>(arguments);
        auto run = [launch, copy = std::vector(first, first + arguments_bytes)] { run_grid(launch, copy.data()); };
        submit(stream_of(stream), {name_of(launch.kernel), std::move(run), true});
    });
}

} // namespace vernier::simt

using namespace vernier::simt;

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    return call([&](Device& gpu) {
        require(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize, cudaErrorNotSupported,
                "this attribute of a kernel has no model");
        require(value >= 0 && static_cast<std::size_t>(value) <= gpu.shared_bytes_limit(), cudaErrorInvalidValue,
                "the GPU has less shared memory than a kernel asks for");
        gpu.raised_shared_bytes[kernel] = value;
    });
}
