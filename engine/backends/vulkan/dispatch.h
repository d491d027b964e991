#pragma once

// A launch, as the dispatches of the shaders in kernels/vulkan/. dispatch.glsl there is their side of this.

#include "engine/backends/vulkan/machine.h"

#include <array>

namespace vernier::vulkan {

/// All that tells one pipeline from another.
struct Specialization {
    static constexpr std::size_t threads = 0, kinds = 1, is_software = 5, own = 6; ///< Places among the constants.

    std::string_view shader;
    std::array<std::uint32_t, 16> constants{};

    auto operator<=>(const Specialization&) const = default;
};

struct Dispatch {
    static constexpr std::size_t most_tensors = 16;

    /// Device addresses, laid out as std140 has them.
    struct alignas(16) Place {
        const void *data, *scale, *tally;
    };

    Specialization pipeline;
    std::vector<Place> places;
    std::array<std::uint32_t, 32> arguments{}; ///< The push constants, of which every device has 128 bytes.
    Index groups = 0;
    double seconds = 0;    ///< Of one group, if they all share the GPU. It is a guess, by which submissions are cut.
    bool overlaps = false; ///< Whether it may run beside the dispatches since the last barrier.
};

/// The one shape of cooperative matrix that is used: M x K of fp16 times K x N, summed in fp32.
struct CooperativeShape {
    std::uint32_t m = 0, n = 0, k = 0, subgroup_size = 0;
};

/// Puts a table in the device's memory for good, and returns its address.
using TableStore = std::function<const void*(const std::vector<std::uint32_t>&)>;

/// The launch's own tables are in the host's memory.
std::vector<Dispatch> dispatches_of(const gpu::Launch& launch, const Machine& machine, const CooperativeShape& shape,
                                    const TableStore& store);

} // namespace vernier::vulkan
