#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

ProductShape product_shape(const Shape& a, const Shape& b, Transposes transposes);

/// (a, b) -> their product. Each is seen as a matrix of rows and columns. Unless `a` is transposed, the result keeps
/// its leading axes.
struct MatMul final : Op {
    Transposes transposes;

    explicit MatMul(Transposes which) : transposes(which) {}

    [[nodiscard]] std::string_view name() const override { return "matmul"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override { return {0, 1}; }
    [[nodiscard]] std::vector<ProductShape> products(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

Tensor matmul(Tensor a, Tensor b, Transposes transposes = {});

/// (a, b) -> the product of each matrix of `a` with that of `b`. All three are [batch, rows, columns].
struct BatchedMatMul final : Op {
    Transposes transposes;

    explicit BatchedMatMul(Transposes which) : transposes(which) {}

    [[nodiscard]] std::string_view name() const override { return "batched_matmul"; }
    [[nodiscard]] std::string attributes() const override { return MatMul(transposes).attributes(); }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override { return {0, 1}; }
    [[nodiscard]] std::vector<ProductShape> products(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
