#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// (a, b) -> a + b, of one shape.
struct Add final : Op {
    [[nodiscard]] std::string_view name() const override { return "add"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (x, bias) -> x with `bias` added to each row.
struct AddBias final : Op {
    [[nodiscard]] std::string_view name() const override { return "add_bias"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (x) -> the sum of its rows.
struct SumRows final : Op {
    [[nodiscard]] std::string_view name() const override { return "sum_rows"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    void reference(const ReferenceCall& call) const override;
};

Tensor add(Tensor a, Tensor b);
Tensor add_bias(Tensor x, Tensor bias);

} // namespace vernier::ops
