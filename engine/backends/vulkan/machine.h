#pragma once

#include "engine/backends/gpu/program.h"

namespace vernier::vulkan {

/// The part of a product that one group of threads computes, and how many steps of the sum it loads at a time.
struct Tile {
    Index rows, columns, depth = 16;

    /// A thread has this many squares of 4 x 4 sums each way.
    [[nodiscard]] constexpr Index each() const { return rows >= 64 && columns >= 64 ? 2 : 1; }
    [[nodiscard]] constexpr Index threads() const { return rows * columns / (16 * each() * each()); }
    [[nodiscard]] constexpr Index shared_bytes() const { return (rows + columns) * depth * Index{sizeof(float)}; }
    [[nodiscard]] Index count_in(Index m, Index n) const { return ceil_div(m, rows) * ceil_div(n, columns); }
    [[nodiscard]] std::string name() const { return std::to_string(rows) + "x" + std::to_string(columns); }
};

/// What tuning may choose from.
constexpr std::array<Tile, 5> tuned_tiles{{{32, 32}, {64, 64}, {128, 64}, {64, 128}, {128, 128}}};

/// How a product runs.
struct ProductForm {
    enum class Shader : std::uint8_t { Tiled, Cooperative, Matvec };

    Shader shader;
    Tile tile;
    Index part_depth; ///< A longer sum is cut into parts of this length, which are added up afterwards.
    Index parts = 1;
};

/// What a plan for a Vulkan device depends on.
class Machine final : public gpu::Machine {
public:
    Machine(Gpu described, bool may_cooperate)
        : gpu::Machine(std::move(described), false), cooperative(may_cooperate && gpu.flops.contains(DType::F16)) {}

    [[nodiscard]] Machine with(const Settings& tuned) const;
    [[nodiscard]] bool has_room_for(const Tile& tile) const;
    [[nodiscard]] Tile tile_for(Index m, Index n) const;
    [[nodiscard]] ProductForm form_of(const gpu::Gemm& gemm) const;
    /// Its rows are the tokens that a group owns, and its columns those that are streamed past them.
    [[nodiscard]] Tile attention_tile() const { return {number_set(settings, "strip").value_or(32), 64}; }

    std::string multiply(gpu::NodeWriter& node, const gpu::Gemm::Operand& a, const gpu::Gemm::Operand& b,
                         const gpu::Epilogue& epilogue) const override;
    std::string multiply_batch(gpu::NodeWriter& node, const gpu::Gemm& whole) const override;
    gpu::Outcome tile_attention(const gpu::NodeWriter& node, gpu::Attention& heads, bool backward) const override;
    std::string share_delta_rule(gpu::NodeWriter& node, gpu::DeltaRule& launch, bool backward) const override;

    bool cooperative; ///< Whether products of fp16 use cooperative matrices.
};

} // namespace vernier::vulkan
