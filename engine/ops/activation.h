#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

enum class Activation : std::uint8_t { Relu, Silu, GeluTanh, GeluErf };

std::string_view name_of(Activation kind);

struct ValueAndSlope {
    double value;
    double slope;
};

ValueAndSlope activation_at(Activation kind, double x);

/// (x) -> f(x)
struct Activate final : Op {
    Activation kind;

    explicit Activate(Activation function) : kind(function) {}

    [[nodiscard]] std::string_view name() const override { return "activate"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (x, dy) -> f'(x) dy
struct ActivateBackward final : Op {
    Activation kind;

    explicit ActivateBackward(Activation function) : kind(function) {}

    [[nodiscard]] std::string_view name() const override { return "activate_backward"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (gate, up) -> f(gate) up, as in SwiGLU and GeGLU. Being one op, it keeps no f(gate) for the backward pass.
struct Gate final : Op {
    Activation kind;

    explicit Gate(Activation function) : kind(function) {}

    [[nodiscard]] std::string_view name() const override { return "gate"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (gate, up, dy) -> d_gate, d_up
struct GateBackward final : Op {
    Activation kind;

    explicit GateBackward(Activation function) : kind(function) {}

    [[nodiscard]] std::string_view name() const override { return "gate_backward"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

Tensor activate(Tensor x, Activation kind);
Tensor gate(Tensor gate, Tensor up, Activation kind);

} // namespace vernier::ops
