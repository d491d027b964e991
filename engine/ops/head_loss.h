#pragma once

#include "engine/ops/cross_entropy.h"
#include "engine/ops/fusion.h"

namespace vernier::ops {

/// The output projection and its cross-entropy, which a kernel runs a few rows at a time so that the logits never
/// exist whole. The gradients come from the same pass, because a second one would have to redo the projection.
/// Only a loss for each row takes two, since its gradients depend on what is made of all of them.
///
/// (hidden, weight [classes, width], targets, d_loss?, sum?, teacher's hidden and weight?) -> loss?, d_hidden?,
/// d_weight?
struct HeadLoss final : Op {
    enum Input : std::uint8_t { Hidden, Weight, Targets, DLoss, Sum };

    /// The gradients that it gives.
    struct Gradients {
        bool hidden = false;
        bool weight = false;
        bool accumulates = false; ///< The weight's is added to a sum.

        [[nodiscard]] bool any() const { return hidden || weight; }
        [[nodiscard]] Index count() const { return (hidden ? 1 : 0) + (weight ? 1 : 0); }
    };

    Gradients gradients;
    std::optional<Index> most_rows; ///< In a chunk, if a kernel is to hold fewer than it would choose.
    LossOptions loss;

    explicit HeadLoss(Gradients which, LossOptions options = {}) : gradients(which), loss(options) {}

    [[nodiscard]] bool gives_loss() const { return !loss.per_row || !gradients.any(); }
    [[nodiscard]] Index hidden_output() const { return gives_loss() ? 1 : 0; }
    [[nodiscard]] Index weight_output() const { return hidden_output() + gradients.count() - 1; }
    /// Its weight follows.
    [[nodiscard]] Index teacher_input() const {
        return DLoss + (gradients.any() ? 1 : 0) + (gradients.accumulates ? 1 : 0);
    }

    [[nodiscard]] std::string_view name() const override { return "head_loss"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] OpPtr in_chunks_of(Index rows) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override;
    [[nodiscard]] Arithmetic nearest_arithmetic(Arithmetic wanted) const override;
    [[nodiscard]] bool needs_fp32(Index output) const override { return output == 0 && gives_loss(); }
    [[nodiscard]] std::vector<ProductShape> products(const Types& inputs) const override;
    [[nodiscard]] bool rounds_inside() const override { return gradients.any(); }
    [[nodiscard]] bool is_fused() const override { return true; }
    [[nodiscard]] Tensors decompose(const Tensors& inputs) const override;
};

/// The backward pass of a loss for each row. It projects again, so that the forward pass need keep no logits.
std::optional<Fusion> fuse_head_gradients(const Graph& graph, const Uses& uses, NodeId start);
std::optional<Fusion> fuse_head_loss(const Graph& graph, const Uses& uses, NodeId start);

} // namespace vernier::ops
