#pragma once

#include "engine/graph/builder.h"
#include "engine/ops/dropout.h"
#include "engine/ops/fusion.h"

namespace vernier::ops {

/// Where the operands of attention stand, and the further ones of its backward op.
namespace attention_input {
enum : std::uint8_t { Q, K, V, Out, LogSumExp, DOut };
} // namespace attention_input

struct AttentionOptions {
    double scale = 1;
    Index window = 0;    ///< A query sees this many keys, itself included. 0 for all that precede it.
    DropoutSite dropout; ///< On the weights. If its rate is above 0, its operands come last.
    double softcap = 0;  ///< If above 0, a score s becomes softcap tanh(s / softcap).
    Index longest = 0;   ///< If above 0, no record has more tokens.
    /// If above 0, q, k and v are all one tensor [batch, tokens, 3 heads head_dim], which has this many heads of each
    /// side by side. So are their gradients. Such an op is a fused one.
    Index packed_heads = 0;

    /// How many tensors lie side by side in q.
    [[nodiscard]] Index parts() const { return packed_heads > 0 ? 3 : 1; }
};

/// The row and the column of a query's score for itself in dropout's mask, from its place in a padded batch.
inline std::pair<Index, Index> mask_place(Index place, Index row_tokens, Index head, Index heads) {
    return {(place / row_tokens * heads + head) * row_tokens + place % row_tokens, place % row_tokens};
}

/// The extents of q [batch, tokens, heads, head_dim] and of k and v [batch, tokens, kv_heads, head_dim].
struct AttentionSize {
    Index batch, tokens, heads, kv_heads, head_dim, window;

    AttentionSize(const Types& inputs, const AttentionOptions& options);

    [[nodiscard]] Index kv_head(Index head) const { return head / (heads / kv_heads); }
    /// The FLOPs of one product over the query-key pairs that the mask leaves, if each row is one record.
    [[nodiscard]] double product_flops() const;
};

/// Where the positions stand among the operands of attention or its backward op, if it has any.
std::optional<Index> positions_input(const Types& inputs, const AttentionOptions& options);

/// (q, k, v, positions?, places?, key?) -> out, and each query's log-sum-exp [batch, heads, tokens]. Causal, with
/// grouped queries. The weights are no value of the graph, so no tokens x tokens matrix is ever planned.
///
/// A row may hold several records. Its positions [batch, tokens] then count from 0 through each, and a query sees only
/// its own record.
struct Attention final : Op {
    AttentionOptions options;

    explicit Attention(AttentionOptions chosen) : options(chosen) {}

    [[nodiscard]] std::string_view name() const override { return "attention"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] std::string kernel_attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override;
    [[nodiscard]] bool rounds_inside() const override { return true; }
    [[nodiscard]] bool is_within_records() const override { return true; }
    [[nodiscard]] Arithmetic nearest_arithmetic(Arithmetic wanted) const override;
    [[nodiscard]] bool needs_fp32(Index output) const override { return output == 1; }
    void reference(const ReferenceCall& call) const override;
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] bool is_fused() const override { return options.packed_heads > 0; }
    [[nodiscard]] Tensors decompose(const Tensors& inputs) const override;
};

/// (q, k, v, out, log_sum_exp, d_out, positions?, places?, key?) -> dq, dk, dv
struct AttentionBackward final : Op {
    AttentionOptions options;

    explicit AttentionBackward(AttentionOptions chosen) : options(chosen) {}

    [[nodiscard]] std::string_view name() const override { return "attention_backward"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] std::string kernel_attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    /// One of its five products makes the scores again.
    [[nodiscard]] double useful_share() const override { return 0.8; }
    [[nodiscard]] std::vector<Index> product_operands() const override;
    [[nodiscard]] bool rounds_inside() const override { return true; }
    [[nodiscard]] bool is_within_records() const override { return true; }
    [[nodiscard]] Arithmetic nearest_arithmetic(Arithmetic wanted) const override;
    void reference(const ReferenceCall& call) const override;
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] bool is_fused() const override { return options.packed_heads > 0; }
    [[nodiscard]] Tensors decompose(const Tensors& inputs) const override;
};

/// Lets attention, and its backward op if it has one, read q, k and v where one product left them.
std::optional<Fusion> attend_without_split(const Graph& graph, const Uses& uses, NodeId start);

/// Of either pass.
inline bool is_attention(const Op& op) {
    return dynamic_cast<const Attention*>(&op) != nullptr || dynamic_cast<const AttentionBackward*>(&op) != nullptr;
}

Tensor attention(Tensor q, Tensor k, Tensor v, const AttentionOptions& options, std::optional<Tensor> key = {},
                 std::optional<Tensor> positions = {}, std::optional<Tensor> places = {});

} // namespace vernier::ops
