#pragma once

#include "engine/graph/builder.h"
#include "engine/ops/fusion.h"

namespace vernier::ops {

/// (table, ids) -> the rows of the table that the ids name. The caller keeps the ids within the table.
struct Embedding : Op {
    Index padding_id; ///< This row of the table gets no gradient. -1 for none.

    explicit Embedding(Index padding) : padding_id(padding) {}

    [[nodiscard]] std::string_view name() const override { return "embedding"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& /*types*/) const override { return 0; }
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (dy, ids) -> the table's gradient.
struct EmbeddingBackward : Op {
    Shape table;
    Index padding_id;

    EmbeddingBackward(Shape of, Index padding) : table(std::move(of)), padding_id(padding) {}

    [[nodiscard]] std::string_view name() const override { return "embedding_backward"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (x, rows) -> those rows of an activation, as if it were a table.
struct GatherRows final : Embedding {
    GatherRows() : Embedding(-1) {}

    [[nodiscard]] std::string_view name() const override { return "gather_rows"; }
    [[nodiscard]] bool selects_rows() const override { return true; }
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
};

/// (dy, rows) -> the gradient of what they were gathered from.
struct ScatterRows final : EmbeddingBackward {
    explicit ScatterRows(Shape of) : EmbeddingBackward(std::move(of), -1) {}

    [[nodiscard]] std::string_view name() const override { return "scatter_rows"; }
};

/// (x, segments) -> for each segment, the sum of the rows of x that belong to it. The last stays zero, and is for rows
/// that belong to none.
struct SegmentSum final : EmbeddingBackward {
    SegmentSum(Index segments, Index columns) : EmbeddingBackward({segments, columns}, segments - 1) {}

    [[nodiscard]] std::string_view name() const override { return "segment_sum"; }
    [[nodiscard]] bool needs_fp32(Index /*output*/) const override { return true; }
    /// The last segment's gradient must be zero.
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
};

/// (d_sums, segments) -> the gradient of what was summed.
struct SegmentSpread final : Embedding {
    SegmentSpread() : Embedding(-1) {}

    [[nodiscard]] std::string_view name() const override { return "segment_spread"; }
    [[nodiscard]] bool needs_fp32(Index /*output*/) const override { return true; }
};

/// (dy, ids, sum) -> sum + the table's gradient. With a tied head, this spares a second table-sized tensor.
struct EmbeddingAccumulate final : Op {
    Index padding_id;

    explicit EmbeddingAccumulate(Index padding) : padding_id(padding) {}

    [[nodiscard]] std::string_view name() const override { return "embedding_accumulate"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    [[nodiscard]] bool is_fused() const override { return true; }
    [[nodiscard]] Tensors decompose(const Tensors& inputs) const override;
};

Tensor embedding(Tensor table, Tensor ids, Index padding_id = -1);

std::optional<Fusion> fuse_embedding_accumulate(const Graph& graph, const Uses& uses, NodeId start);

} // namespace vernier::ops
