#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// (x) -> x. The precision pass gives the output its dtype. This is the only op whose kernels write fp8, because a
/// scale needs the largest value before the first is stored.
struct Cast final : Op {
    [[nodiscard]] std::string_view name() const override { return "cast"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
