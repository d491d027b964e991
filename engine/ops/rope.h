#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// (positions) -> for each position, the cosines of its angles and then their sines. All layers share one table.
struct RopeTable final : Op {
    std::vector<double> frequencies;
    double magnitude;
    DType dtype;

    RopeTable(std::vector<double> radians_per_token, double scale, DType type)
        : frequencies(std::move(radians_per_token)), magnitude(scale), dtype(type) {}

    [[nodiscard]] std::string_view name() const override { return "rope_table"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] bool needs_fp32(Index /*output*/) const override { return true; }
    void reference(const ReferenceCall& call) const override;
};

/// (x [batch, tokens, heads, d], table [batch, tokens, d]) -> x with each pair (i, i + d/2) rotated.
struct Rope final : Op {
    bool inverse;

    explicit Rope(bool backwards) : inverse(backwards) {}

    [[nodiscard]] std::string_view name() const override { return "rope"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

Tensor rope_table(Tensor positions, std::vector<double> frequencies, double magnitude, DType dtype);
Tensor rope(Tensor x, Tensor table);

} // namespace vernier::ops
