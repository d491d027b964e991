#include "engine/backends/vulkan/machine.h"

#include "engine/backends/gpu/kernel_builder.h"

#include <fmt/format.h>

namespace vernier::vulkan {
namespace {

using kernels::Format;

/// Few tiles would leave most of a GPU idle. And a group cannot be cut short, so none may sum for very long.
Index part_depth_for(Index depth, Index tiles, const Gpu& gpu) {
    constexpr Index shortest = 256;
    constexpr Index longest = 16384;
    const Index parts =
        std::max({ceil_div(depth, longest), std::min(2 * gpu.multiprocessors / tiles, depth / shortest), Index{1}});
    return round_up(ceil_div(depth, parts), 32);
}

std::string describe(const ProductForm& form, const gpu::Gemm& gemm) {
    const std::string how =
        form.shader == ProductForm::Shader::Matvec
            ? "one row, whose sums the threads share"
            : fmt::format("tiles of {} x {} x {}{}", form.tile.rows, form.tile.columns, form.tile.depth,
                          form.shader == ProductForm::Shader::Cooperative ? " on cooperative matrices" : "");
    return how + (form.parts > 1 ? fmt::format(", with each sum in {} parts", form.parts) : "") +
           (is_block(gemm.b.stored.values.format) ? "; the weight is dequantised as it is loaded" : "");
}

} // namespace

Machine Machine::with(const Settings& tuned) const {
    Machine other = *this;
    other.settings = tuned;
    return other;
}

bool Machine::has_room_for(const Tile& tile) const {
    return tile.threads() <= gpu.block_threads && tile.shared_bytes() <= gpu.shared_bytes;
}

/// A large tile loads least for its sums, as long as the product fills it and there are enough of them.
Tile Machine::tile_for(Index m, Index n) const {
    Tile tile = m <= 48 ? Tile{16, 64} : (n <= 32 ? Tile{64, 16} : Tile{64, 64});
    if (constexpr Tile large{128, 128};
        std::min(m, n) >= large.rows && large.count_in(m, n) >= 2 * gpu.multiprocessors && has_room_for(large)) {
        tile = large;
    }
    if (const auto tuned = settings.find("tile"); tuned != settings.end()) {
        tile = *std::ranges::find(tuned_tiles, tuned->second, &Tile::name);
    }
    tile.depth = number_set(settings, "depth").value_or(tile.depth);
    return tile;
}

ProductForm Machine::form_of(const gpu::Gemm& gemm) const {
    using enum ProductForm::Shader;
    const Index depth = gemm.a.columns();
    const bool sums_freely = gemm.accumulation == Format::F32 && gemm.batches == 1;
    if (sums_freely && gemm.a.rows() == 1 && !gemm.a.transposed && gemm.b.transposed) {
        return {Matvec, {1, 32}, depth};
    }
    const Tile tile = tile_for(gemm.a.rows(), gemm.b.columns());
    const bool cooperates =
        cooperative && gemm.rounding == Format::F16 && gemm.accumulation == Format::F32 && tile.each() == 2;
    const Index part_depth =
        sums_freely ? part_depth_for(depth, tile.count_in(gemm.a.rows(), gemm.b.columns()), gpu) : depth;
    return {cooperates ? Cooperative : Tiled, tile, part_depth, ceil_div(depth, part_depth)};
}

std::string Machine::multiply(gpu::NodeWriter& node, const gpu::Gemm::Operand& a, const gpu::Gemm::Operand& b,
                              const gpu::Epilogue& epilogue) const {
    return multiply_batch(node, {a, b, epilogue, kernel_format(node.types().arithmetic.accumulation)});
}

std::string Machine::multiply_batch(gpu::NodeWriter& node, const gpu::Gemm& whole) const {
    const DType input = node.types().arithmetic.input;
    gpu::Gemm gemm = whole;
    gemm.rounding = is_scaled(input) ? Format::F32 : kernel_format(input); // A cast has made each fp8 operand.
    const ProductForm form = form_of(gemm);
    if (form.parts > 1) {
        gemm.workspace = node.scratch_bytes(form.parts * gemm.a.rows() * gemm.b.columns() * Index{sizeof(float)});
    }
    node.add(gemm);
    return describe(form, gemm);
}

gpu::Outcome Machine::tile_attention(const gpu::NodeWriter& /*node*/, gpu::Attention& /*heads*/,
                                     bool /*backward*/) const {
    return fmt::format("flash attention, in tiles of {} x {} tokens", attention_tile().rows, attention_tile().columns);
}

/// The backward pass keeps a chunk's states, and one gradient.
std::string Machine::share_delta_rule(gpu::NodeWriter& node, gpu::DeltaRule& launch, bool backward) const {
    const Index states = backward ? std::min(kernels::DeltaSize::chunk, launch.records.tokens) + 1 : 1;
    launch.scratch = node.scratch<float>(states * launch.size.heads * launch.size.state());
    return "token by token, in a dispatch for each 64";
}

} // namespace vernier::vulkan
