#pragma once

#include "engine/core/random.h"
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

/// How an optimizer stores its results.
struct Storing {
    /// Whether there is one more output: the new weight again, to be stored narrow.
    bool low_precision_copy = false;
    /// If set, what is stored in 16 bits is rounded stochastically, and the random key is the last operand. This tells
    /// one parameter's random numbers from another's.
    std::optional<Index> dither_site;

    /// Which child of the run-time key it draws from. It is negative, because dropout's sites count up from 0.
    [[nodiscard]] Index label() const { return -2 - dither_site.value_or(0); }
    /// Element i draws on word i of this key.
    [[nodiscard]] RandomKey key(std::int32_t low, std::int32_t high) const;
};

// A `gradient_scale` of NaN skips the step: each output is its input, bit for bit.

/// One step of PyTorch's AdamW. `step` counts from 1.
///
/// (weight, gradient, gradient_scale, learning_rate, mean, variance, step, key?) -> weight, mean, variance,
/// low-precision copy?
struct AdamW final : Op {
    AdamWOptions options;
    Storing storing;

    explicit AdamW(AdamWOptions chosen, Storing how = {}) : options(chosen), storing(how) {}

    [[nodiscard]] std::string_view name() const override { return "adamw"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    [[nodiscard]] bool updates_weight() const override { return true; }
    void reference(const ReferenceCall& call) const override;
};

/// One step of PyTorch's SGD, whose weight decay is added to the gradient. It has a velocity if it has momentum.
///
/// (weight, gradient, gradient_scale, learning_rate, velocity?, key?) -> weight, velocity?, low-precision copy?
struct Sgd final : Op {
    SgdOptions options;
    Storing storing;

    explicit Sgd(SgdOptions chosen, Storing how = {}) : options(chosen), storing(how) {}

    [[nodiscard]] Index states() const { return options.momentum > 0 ? 1 : 0; }

    [[nodiscard]] std::string_view name() const override { return "sgd"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    [[nodiscard]] bool updates_weight() const override { return true; }
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
