#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// A row's loss is (1 - label_weight) T^2 KL(teacher, student), with both at the temperature T, plus label_weight times
/// its cross-entropy. The teacher's classes beyond the student's are left out, and it gives nothing to those it lacks.
struct Distillation {
    double temperature = 1;
    double label_weight = 0;
    double teacher_softcap = 0;
};

struct LossOptions {
    double softcap = 0;   ///< If above 0, a logit x counts as softcap tanh(x / softcap).
    bool per_row = false; ///< Whether the loss is a column with that of each row, in place of their sum.
    std::optional<Distillation> distillation;

    [[nodiscard]] std::string text() const;
};

/// (logits, targets, teacher's logits?) -> the summed loss. A row with a negative target counts for nothing. The caller
/// keeps the other targets within the classes.
struct CrossEntropy final : Op {
    LossOptions options;

    explicit CrossEntropy(LossOptions chosen = {}) : options(chosen) {}

    [[nodiscard]] std::string_view name() const override { return "cross_entropy"; }
    [[nodiscard]] std::string attributes() const override { return options.text(); }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] bool needs_fp32(Index /*output*/) const override { return true; }
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (logits, targets, d_loss, teacher's logits?) -> d_logits
struct CrossEntropyBackward final : Op {
    LossOptions options;

    explicit CrossEntropyBackward(LossOptions chosen) : options(chosen) {}

    [[nodiscard]] std::string_view name() const override { return "cross_entropy_backward"; }
    [[nodiscard]] std::string attributes() const override { return options.text(); }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

Tensor cross_entropy(Tensor logits, Tensor targets, double softcap = 0);
/// Each row's own, as a column.
Tensor row_losses(Tensor logits, Tensor targets, double softcap = 0);
/// No gradient goes to the teacher.
Tensor distillation_loss(Tensor logits, Tensor teacher, Tensor targets, const Distillation& how, double softcap = 0);

} // namespace vernier::ops
