#include "engine/backends/gpu/kernel_builder.h"
#include "engine/ops/embedding.h"
#include "engine/ops/layout.h"

namespace vernier::gpu {
namespace {

Outcome split(const ops::Split& op, NodeWriter& node) {
    Index left = 0;
    for (Index i = 0; i < std::ssize(op.widths); left += op.widths[i++]) {
        node.add(Copy{node.in(0).part(0, left, node.in(0).rows, op.widths[i]), node.out(i)});
    }
    return "a copy for each part";
}

Outcome concat(const ops::Concat& /*op*/, NodeWriter& node) {
    Index left = 0;
    for (Index i = 0; i < node.input_count(); left += node.in(i++).columns) {
        node.add(Copy{node.in(i), node.out(0).part(0, left, node.in(i).rows, node.in(i).columns)});
    }
    return "a copy for each part";
}

Outcome embedding(const ops::Embedding& /*op*/, NodeWriter& node) {
    if (node.types().has_blocks()) {
        node.add(Dequantize{.from = node.in(0), .to = node.out(0), .ids = node.integers(1)});
        return "each row is dequantised";
    }
    node.add(Gather{node.in(0).values, node.integers(1), node.out(0)});
    return "a copy";
}

Outcome scatter(NodeWriter& node, Index padding_id) {
    const Matrix dy = node.in(0);
    node.add(Scatter{dy, node.integers(1), node.scratch<std::int32_t>(dy.rows), node.out(0).values, padding_id});
    return "the tokens are sorted by id, and each row of the table adds its own in a fixed order";
}

Outcome embedding_backward(const ops::EmbeddingBackward& op, NodeWriter& node) {
    node.add(Clear{node.out(0).values.data, node.types().outputs[0].bytes()});
    return scatter(node, op.padding_id);
}

Outcome embedding_accumulate(const ops::EmbeddingAccumulate& op, NodeWriter& node) {
    node.add_copy(node.in(2), node.out(0));
    return scatter(node, op.padding_id);
}

} // namespace

void add_layout_builders(LoweringTable& table) {
    table.add(split);
    table.add(concat);
    table.add_family<ops::Embedding, ops::GatherRows, ops::SegmentSpread>(embedding);
    table.add_family<ops::EmbeddingBackward, ops::ScatterRows, ops::SegmentSum>(embedding_backward);
    table.add(embedding_accumulate);
}

} // namespace vernier::gpu
