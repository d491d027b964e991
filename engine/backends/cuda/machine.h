#pragma once

#include "engine/backends/gpu/program.h"

namespace vernier::cuda {

/// What a plan for an NVIDIA GPU depends on.
class Machine final : public gpu::Machine {
public:
    Machine(Gpu described, bool with_cublaslt) : gpu::Machine(std::move(described), true), cublaslt(with_cublaslt) {}

    [[nodiscard]] Machine with(const Settings& tuned) const;
    /// The place, among those that cuBLASLt's heuristic offers, of the algorithm to use.
    [[nodiscard]] Index algorithm() const { return number_set(settings, "algorithm").value_or(0); }

    std::string multiply(gpu::NodeWriter& node, const gpu::Gemm::Operand& a, const gpu::Gemm::Operand& b,
                         const gpu::Epilogue& epilogue) const override;
    std::string multiply_batch(gpu::NodeWriter& node, const gpu::Gemm& whole) const override;
    gpu::Outcome tile_attention(const gpu::NodeWriter& node, gpu::Attention& heads, bool backward) const override;
    std::string share_delta_rule(gpu::NodeWriter& node, gpu::DeltaRule& launch, bool backward) const override;

    bool cublaslt; ///< Whether cuBLASLt multiplies matrices, in place of the plain kernel.
    /// Whether cuBLASLt has an algorithm for a product. Only the GPU can say, so the workspace never depends on it.
    std::function<bool(const gpu::Gemm&)> offers = [](const gpu::Gemm&) { return true; };
};

} // namespace vernier::cuda
