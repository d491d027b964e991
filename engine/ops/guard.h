#pragma once

// The scalar ops that decide, inside the step, whether it is taken. The host waits for none of them.

#include "engine/graph/builder.h"

namespace vernier::ops {

/// (x, scale?) -> the sum of the squares of x / scale.
struct SumSquares final : Op {
    /// 1 / scale. Beyond 2^100, that times a clipping factor could underflow in fp32 and lose the gradient unseen, so
    /// it is NaN, and the scale counts as one that has overflowed.
    [[nodiscard]] static double unscaling(double scale);

    [[nodiscard]] std::string_view name() const override { return "sum_squares"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (sums of squares...) -> the global norm, and the factor that brings it within `max_norm`, by PyTorch's rule.
struct ClipFactor final : Op {
    double max_norm; ///< 0 for no clipping.

    explicit ClipFactor(double limit) : max_norm(limit) {}

    /// Where the norm is NaN, so is the factor.
    [[nodiscard]] double factor(double norm) const;

    [[nodiscard]] std::string_view name() const override { return "clip_factor"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// Dynamic loss scaling. The first four defaults are those of torch.amp.GradScaler.
struct LossScaling {
    /// The bounds of any scale, which is an fp32 number.
    static constexpr double least = 1e-30;
    static constexpr double most = 3e38;

    double initial = 65536;
    double growth = 2;
    double backoff = 0.5;
    Index interval = 2000; ///< The finite steps in a row after which the scale grows.
    double floor = 1;
    double ceiling = 0x1p32;
    Index max_skips = 3; ///< The overflows in a row, with the scale on its floor, that end a run.

    [[nodiscard]] bool is_on_floor(double scale) const {
        return static_cast<float>(scale) <= static_cast<float>(floor);
    }

    bool operator==(const LossScaling&) const = default;
};

/// An op of a few scalars, whose one definition serves as its reference and as its kernel on the host.
struct ScalarOp : Op {
    static constexpr std::size_t most_operands = 6;

    virtual void evaluate(std::span<const double> inputs, std::span<double> outputs) const = 0;
    void reference(const ReferenceCall& call) const final;
};

/// (weight, scale) -> their product.
struct ScaleLoss final : ScalarOp {
    [[nodiscard]] std::string_view name() const override { return "scale_loss"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    void evaluate(std::span<const double> inputs, std::span<double> outputs) const override;
};

/// (clip_factor, loss, loss_limit, norm, norm_limit, scale?) -> what the optimizers multiply the gradients by.
///
/// That is NaN, which skips the step, unless the loss and the norm are finite and within their limits.
struct Guard final : ScalarOp {
    enum Input : std::uint8_t { ClipFactor, Loss, LossLimit, Norm, NormLimit, Scale };

    [[nodiscard]] std::string_view name() const override { return "guard"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    void evaluate(std::span<const double> inputs, std::span<double> outputs) const override;
};

/// (scale, finite_steps, norm) -> the scale and the count for the next step.
struct UpdateScale final : ScalarOp {
    LossScaling rules;

    explicit UpdateScale(LossScaling chosen) : rules(chosen) {}

    [[nodiscard]] std::string_view name() const override { return "update_scale"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& /*inputs*/) const override { return {{0, 0}, {1, 1}}; }
    void evaluate(std::span<const double> inputs, std::span<double> outputs) const override;
};

} // namespace vernier::ops
