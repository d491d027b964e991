#include "engine/backends/vulkan/target.h"

#include "engine/backends/kernel_types.h"
#include "engine/ops/attention.h"

#include <fmt/format.h>

namespace vernier::vulkan {
namespace {

/// Shaders count elements in 32 bits, and index memory, which for blocks is by the byte, in 31.
bool has_too_many_elements(const TensorType& type) {
    constexpr Index most = std::numeric_limits<std::int32_t>::max();
    return is_block(type.dtype) ? type.bytes() > most || type.shape.elements() > 2 * most
                                : type.shape.elements() > most;
}

} // namespace

GpuTarget::GpuTarget(Machine machine, Index streams)
    : machine_(std::move(machine)),
      spec_{.name = "vulkan",
            .description = machine_.gpu.name + (machine_.cooperative ? ", with cooperative matrices" : ""),
            .dtypes = kernel_dtypes(),
            .native_inputs = machine_.cooperative ? std::vector{DType::F16} : std::vector<DType>{},
            .gpu = machine_.gpu,
            .streams = streams,
            .allowances = allowances} {}

Selection GpuTarget::select(const Op& op, const Signature& types) const {
    return select_with(op, types, {});
}

Selection GpuTarget::select_with(const Op& op, const Signature& types, const Settings& settings) const {
    if (op.is_collective()) {
        return KernelChoice{"mpi", "by way of the host's memory, while the GPU waits"};
    }
    if (std::ranges::any_of(types.inputs, has_too_many_elements) ||
        std::ranges::any_of(types.outputs, has_too_many_elements)) {
        return Unsupported{"its kernels take fewer than 2^31 elements in a tensor, or bytes if it is in blocks"};
    }
    const Machine machine = machine_.with(settings);
    for (const ProductShape& product : op.products(types.inputs)) {
        if (!machine.has_room_for(machine.tile_for(product.m, product.n))) {
            return Unsupported{"its groups have too few threads or too little shared memory for that tile"};
        }
    }
    return gpu::rehearse(op, types, machine);
}

std::vector<Alternative> GpuTarget::alternatives(const Op& op, const Signature& types) const {
    std::vector<Alternative> all;
    if (ops::is_attention(op)) {
        add_numbers(all, "strip", {16});
        return all;
    }
    if (op.in_chunks_of(1) != nullptr) {
        add_numbers(all, "chunk", {128, 256, 512, 1024, 2048});
    }
    if (!op.products(types.inputs).empty()) {
        for (const Tile& tile : tuned_tiles) {
            all.push_back({"tile", tile.name()});
        }
        add_numbers(all, "depth", {32});
    }
    return all;
}

} // namespace vernier::vulkan
