#pragma once

#include "engine/ops/map.h"

namespace vernier::ops {

/// (a, b) -> each element of a times b's, where b has a's shape or is one row. Unlike a Map, it takes ragged tensors.
struct Multiply final : Op {
    [[nodiscard]] std::string_view name() const override { return "multiply"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    void reference(const ReferenceCall& call) const override;

    /// What a backend runs for a result of this shape.
    [[nodiscard]] static Map as_map(const Shape& shape);
};

Tensor multiply(Tensor a, Tensor b);

} // namespace vernier::ops
