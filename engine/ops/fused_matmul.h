#pragma once

#include "engine/graph/builder.h"
#include "engine/ops/activation.h"
#include "engine/ops/fusion.h"
#include "engine/ops/matmul.h"

namespace vernier::ops {

/// What follows a product while it is still in cache, in this order.
struct Epilogue {
    enum class Last : std::uint8_t {
        Nothing,
        Activate,         ///< The activation of the result is a second output.
        ActivateBackward, ///< The result is multiplied by the activation's slope at one more input.
    };

    bool bias = false;
    bool addend = false;
    Last last = Last::Nothing;
    Activation activation = Activation::Relu;

    // Where the optional operands stand, after a and b.
    static constexpr Index bias_input = 2;
    [[nodiscard]] Index addend_input() const { return bias_input + (bias ? 1 : 0); }
    [[nodiscard]] Index preactivation_input() const { return addend_input() + (addend ? 1 : 0); }

    /// Builds it from simpler ops, after the product of the first two inputs.
    [[nodiscard]] Tensors apply(Tensor result, const Tensors& inputs) const;
};

/// (a, b, bias?, addend?, preactivation?) -> result, activated?
struct FusedMatMul final : Op {
    Transposes transposes;
    Epilogue epilogue;

    FusedMatMul(Transposes which, Epilogue then) : transposes(which), epilogue(then) {}

    [[nodiscard]] std::string_view name() const override { return "fused_matmul"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override { return {0, 1}; }
    [[nodiscard]] std::vector<ProductShape> products(const Types& inputs) const override;
    [[nodiscard]] bool is_fused() const override { return true; }
    [[nodiscard]] Tensors decompose(const Tensors& inputs) const override;
};

std::optional<Fusion> fuse_matmul_epilogue(const Graph& graph, const Uses& uses, NodeId start);

} // namespace vernier::ops
