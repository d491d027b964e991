#pragma once

#include "engine/graph/builder.h"
#include "engine/ops/fusion.h"

namespace vernier::ops {

enum class NormKind : std::uint8_t {
    Layer, ///< Subtracts the mean, and has a bias.
    Rms,
};

/// (x, weight?, bias?) -> each row of x, normalised, times offset + weight, plus the bias. Only an RMS norm can do
/// without a weight.
struct Norm final : Op {
    NormKind kind;
    double epsilon;
    double offset;

    Norm(NormKind which, double added_to_variance, double added_to_weight = 0)
        : kind(which), epsilon(added_to_variance), offset(added_to_weight) {}

    [[nodiscard]] std::string_view name() const override { return "norm"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (x, weight?, dy) -> dx, d_weight?, d_bias? It works out each row's moments again, which is cheaper than saving them.
struct NormBackward final : Op {
    NormKind kind;
    double epsilon;
    double offset;
    bool frozen = false; ///< It gives dx alone.

    NormBackward(NormKind which, double added_to_variance, double added_to_weight = 0)
        : kind(which), epsilon(added_to_variance), offset(added_to_weight) {}

    [[nodiscard]] std::string_view name() const override { return "norm_backward"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (the operands of either pass of a norm, residual) -> its results, with the residual added to the first.
template <class Pass>
struct WithResidual final : Op {
    Pass pass;

    explicit WithResidual(Pass norm) : pass(std::move(norm)) {}

    [[nodiscard]] std::string_view name() const override {
        return std::is_same_v<Pass, Norm> ? "residual_norm" : "residual_norm_backward";
    }
    [[nodiscard]] std::string attributes() const override { return pass.attributes(); }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    [[nodiscard]] bool is_fused() const override { return true; }
    [[nodiscard]] Tensors decompose(const Tensors& inputs) const override;

    static std::optional<Fusion> fuse(const Graph& graph, const Uses& uses, NodeId start);
};

extern template struct WithResidual<Norm>;
extern template struct WithResidual<NormBackward>;

/// Freezes a NormBackward whose parameters' gradients nobody reads.
std::optional<Fusion> freeze_norm_backward(const Graph& graph, const Uses& uses, NodeId start);

Tensor layer_norm(Tensor x, Tensor weight, Tensor bias, double epsilon);
Tensor rms_norm(Tensor x, Tensor weight, double epsilon, double offset = 0);
Tensor weightless_rms_norm(Tensor x, double epsilon);

} // namespace vernier::ops
