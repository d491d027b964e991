#pragma once

#include "engine/graph/builder.h"
#include "engine/ops/fusion.h"

namespace vernier::ops {

/// The output projection and its cross-entropy, which a kernel runs a few rows at a time so that the logits never
/// exist whole. The gradients come from the same pass, because a second one would have to redo the projection.
///
/// (hidden, weight [classes, width], targets, d_loss?, sum?) -> loss, d_hidden?, d_weight?
struct HeadLoss final : Op {
    enum Input : std::uint8_t { Hidden, Weight, Targets, DLoss, Sum };

    /// The gradients that it gives.
    struct Gradients {
        bool hidden = false;
        bool weight = false;
        bool accumulates = false; ///< The weight's is added to a sum.

        [[nodiscard]] bool any() const { return hidden || weight; }
        [[nodiscard]] Index count() const { return (hidden ? 1 : 0) + (weight ? 1 : 0); }
        /// Where the weight's stands among the outputs. That of the hidden states is at 1.
        [[nodiscard]] Index weight_output() const { return count(); }
    };

    Gradients gradients;
    std::optional<Index> most_rows; ///< In a chunk, if a kernel is to hold fewer than it would choose.
    double softcap;                 ///< As CrossEntropy's.

    explicit HeadLoss(Gradients which, double cap = 0) : gradients(which), softcap(cap) {}

    [[nodiscard]] std::string_view name() const override { return "head_loss"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] OpPtr in_chunks_of(Index rows) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override { return {Hidden, Weight}; }
    [[nodiscard]] std::vector<ProductShape> products(const Types& inputs) const override;
    [[nodiscard]] bool rounds_inside() const override { return gradients.any(); }
    [[nodiscard]] bool is_fused() const override { return true; }
    [[nodiscard]] Tensors decompose(const Tensors& inputs) const override;
};

std::optional<Fusion> fuse_head_loss(const Graph& graph, const Uses& uses, NodeId start);

} // namespace vernier::ops
