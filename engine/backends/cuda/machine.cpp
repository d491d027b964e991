#include "engine/backends/cuda/machine.h"

#include "engine/backends/gpu/kernel_builder.h"
#include "engine/core/units.h"
#include "kernels/cuda/attention_tile.h"

#include <fmt/format.h>

namespace vernier::cuda {

Machine Machine::with(const Settings& tuned) const {
    Machine other = *this;
    other.settings = tuned;
    if (const auto provider = tuned.find("provider"); provider != tuned.end()) {
        other.cublaslt = provider->second == "cublaslt";
    }
    return other;
}

/// The most warps whose tiles fit in a block's shared memory.
gpu::Outcome Machine::tile_attention(const gpu::NodeWriter& node, gpu::Attention& heads, bool backward) const {
    const kernels::Format format = heads.q.format;
    heads.warps = static_cast<int>(number_set(settings, "strip").value_or(64) / 16);
    while (heads.warps > 0 &&
           kernels::cuda::attention_shared_bytes(format, heads.depth, heads.warps, backward) > gpu.shared_bytes) {
        heads.warps /= 2;
    }
    if (heads.warps == 0) {
        return Unsupported{fmt::format("attention in {} with heads {} wide needs more than the {} of shared memory "
                                       "that the {} gives a block",
                                       input_name(node.types().arithmetic.input), heads.head_dim,
                                       format_bytes(gpu.shared_bytes), gpu.name)};
    }
    return fmt::format("flash attention {}, in tiles of {} x {} tokens",
                       format == kernels::Format::F32 ? "in fp32, with no tensor cores" : "on tensor cores",
                       16 * heads.warps, kernels::cuda::AttentionTile(format, heads.depth).tokens);
}

/// A block takes one head of the records that start in its part of the tokens.
std::string Machine::share_delta_rule(gpu::NodeWriter& node, gpu::DeltaRule& launch, bool /*backward*/) const {
    constexpr Index most_parts = 8;
    launch.parts = std::min(most_parts, kernels::DeltaSize::borders(launch.records.tokens));
    launch.scratch = node.scratch<float>(launch.parts * launch.size.heads * launch.size.scratch_floats());
    return "a block for a head of a record, in chunks of 64 tokens, with no tensor cores";
}

} // namespace vernier::cuda
