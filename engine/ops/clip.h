#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// (x, scale?) -> the sum of the squares of x / scale.
struct SumSquares final : Op {
    /// 1 / scale. Beyond 2^100, that times a clipping factor could underflow in fp32 and lose the gradient unseen, so
    /// it is NaN, and the scale counts as one that has overflowed.
    [[nodiscard]] static double unscaling(double scale);

    [[nodiscard]] std::string_view name() const override { return "sum_squares"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (sums of squares...) -> the global norm, and the factor that brings it within `max_norm`, by PyTorch's rule.
struct ClipFactor final : Op {
    double max_norm; ///< 0 for no clipping.

    explicit ClipFactor(double limit) : max_norm(limit) {}

    /// Where the norm is NaN, so is the factor.
    [[nodiscard]] double factor(double norm) const;

    [[nodiscard]] std::string_view name() const override { return "clip_factor"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
