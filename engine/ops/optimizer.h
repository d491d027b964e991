#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// Where an optimizer's operands stand. AdamW and SGD share the first four.
namespace optimizer_input {
enum : std::uint8_t { Weight, Gradient, GradientScale, LearningRate, Mean, Variance, StepNumber, Velocity = Mean };
} // namespace optimizer_input

struct AdamWOptions {
    double beta1 = 0.9;
    double beta2 = 0.999;
    double epsilon = 1e-8;
    double weight_decay = 0;
};

struct SgdOptions {
    double momentum = 0;
    bool nesterov = false;
    double weight_decay = 0;
};

/// One step of PyTorch's AdamW. `step` counts from 1.
///
/// (weight, gradient, gradient_scale, learning_rate, mean, variance, step) -> weight, mean, variance
struct AdamW final : Op {
    AdamWOptions options;

    explicit AdamW(AdamWOptions chosen) : options(chosen) {}

    [[nodiscard]] std::string_view name() const override { return "adamw"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// One step of PyTorch's SGD, whose weight decay is added to the gradient. It has a velocity if it has momentum.
///
/// (weight, gradient, gradient_scale, learning_rate, velocity?) -> weight, velocity?
struct Sgd final : Op {
    SgdOptions options;

    explicit Sgd(SgdOptions chosen) : options(chosen) {}

    [[nodiscard]] std::string_view name() const override { return "sgd"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
