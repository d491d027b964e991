#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// (x) -> the same elements under another shape.
struct Reshape final : Op {
    Shape shape;

    explicit Reshape(Shape to) : shape(std::move(to)) {}

    [[nodiscard]] std::string_view name() const override { return "reshape"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] bool is_view() const override { return true; }
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
};

/// (x) -> consecutive ranges of its columns.
struct Split final : Op {
    std::vector<Index> widths;

    explicit Split(std::vector<Index> columns) : widths(std::move(columns)) {}

    [[nodiscard]] std::string_view name() const override { return "split"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& /*types*/) const override { return 0; }
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (parts...) -> their columns side by side.
struct Concat final : Op {
    [[nodiscard]] std::string_view name() const override { return "concat"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& /*types*/) const override { return 0; }
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    void reference(const ReferenceCall& call) const override;
};

/// Adds no node if `x` has that shape already.
Tensor reshape(Tensor x, const Shape& shape);
Tensors split(Tensor x, std::vector<Index> widths);
Tensor concat(const Tensors& parts);

} // namespace vernier::ops
