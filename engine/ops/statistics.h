#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// (x) -> a histogram of its exponents, and its largest finite magnitude.
///
/// The bins are the values of fp32's exponent field. The first counts zeros, and the last what is not finite.
struct Statistics final : Op {
    static constexpr Index bins = 256;
    static constexpr int exponent_bias = 127;

    [[nodiscard]] std::string_view name() const override { return "statistics"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
