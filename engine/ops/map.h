#pragma once

#include "engine/ops/formula.h"

namespace vernier::ops {

/// (inputs...) -> a formula of each element. Inputs broadcast to `shape` as in NumPy, and may be integers. If it
/// is ragged, one whose gradient is wanted has that shape, or is one row or one column of it.
struct Map final : Op {
    /// What kernels have room for. A gradient has several times the steps of its formula, so fusion stays well below.
    static constexpr Index most_steps = 192;
    static constexpr Index most_inputs = 8;

    Formula formula;
    Shape shape;
    DType dtype; ///< Of the result, if no input is a float.

    Map(Formula of_inputs, Shape result, DType otherwise = DType::F32)
        : formula(std::move(of_inputs)), shape(std::move(result)), dtype(otherwise) {}

    [[nodiscard]] std::string_view name() const override { return "map"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    /// A vector is a statistic of a larger tensor, like a variance, or that statistic's gradient.
    [[nodiscard]] bool needs_fp32(Index /*output*/) const override { return shape.rank() == 1; }
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// Step `result` of a formula of `inputs`. Only the inputs that it needs become operands, and if it is just one of
/// them, no node is added.
Tensor map(Builder& builder, const Formula& formula, Index result, const Tensors& inputs, const Shape& shape);

/// What an op computes, if it is elementwise and so could be part of a Map.
std::optional<Formula> formula_of(const Op& op);

/// For each axis of `to`, how far apart the elements of a tensor that broadcasts to it lie.
std::vector<Index> broadcast_strides(const Shape& from, const Shape& to);

} // namespace vernier::ops
