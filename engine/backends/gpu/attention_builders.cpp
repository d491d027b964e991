#include "engine/backends/gpu/kernel_builder.h"
#include "engine/ops/attention.h"

namespace vernier::gpu {
namespace {

using namespace ops::attention_input;

Index depth_of(const NodeWriter& node, const ops::AttentionSize& size) {
    return round_up(size.head_dim, node.operand_multiple());
}

Address operand(NodeWriter& node, Index input, const ops::AttentionSize& size) {
    const Matrix whole = node.in(input);
    const Index rows = whole.rows * whole.columns / size.head_dim;
    return node.as_operand({whole.values, rows, size.head_dim, size.head_dim}, rows, depth_of(node, size)).values;
}

Attention heads_of(const ops::AttentionOptions& options, NodeWriter& node) {
    const ops::AttentionSize size(node.types().inputs, options);
    const std::optional<Index> positions = ops::positions_input(node.types().inputs, options);
    const Address q = operand(node, Q, size);
    const auto beside_q = [&](Index input) {
        return options.packed_heads > 0 ? q + input * size.heads * depth_of(node, size) : operand(node, input, size);
    };
    return {.batch = static_cast<int>(size.batch),
            .tokens = static_cast<int>(size.tokens),
            .heads = static_cast<int>(size.heads),
            .kv_heads = static_cast<int>(size.kv_heads),
            .head_dim = static_cast<int>(size.head_dim),
            .depth = static_cast<int>(depth_of(node, size)),
            .window = static_cast<int>(size.window),
            .scale = static_cast<float>(options.scale),
            .softcap = static_cast<float>(options.softcap),
            .dropout = node.dropout(options.dropout),
            .q = q,
            .k = beside_q(K),
            .v = beside_q(V),
            .positions = positions ? node.integers(*positions) : nullptr,
            .parts = static_cast<int>(options.parts()),
            .rounding = kernel_format(node.types().arithmetic.input)};
}

Outcome attention(const ops::Attention& op, NodeWriter& node) {
    Attention heads = heads_of(op.options, node);
    Outcome how = node.machine().tile_attention(node, heads, false);
    node.add(AttentionForward{heads, node.out(0).values, node.scalar_out(1)});
    return how;
}

Outcome attention_backward(const ops::AttentionBackward& op, NodeWriter& node) {
    const ops::AttentionSize size(node.types().inputs, op.options);
    Attention heads = heads_of(op.options, node);
    Outcome how = node.machine().tile_attention(node, heads, true);
    const auto gradient_of = [&](Index input) {
        return heads.parts > 1 ? node.out(0).values + input * size.heads * size.head_dim : node.out(input).values;
    };
    node.add(AttentionBackward{heads, node.in(Out).values, node.scalar(LogSumExp), operand(node, DOut, size),
                               node.scratch<AttentionBackward::Query>(node.in(Out).rows), gradient_of(Q),
                               gradient_of(K), gradient_of(V)});
    if (auto* words = std::get_if<std::string>(&how)) {
        *words += "; one kernel for the queries and one for the keys, with no atomics";
    }
    return how;
}

} // namespace

void add_attention_builders(LoweringTable& table) {
    table.add(attention);
    table.add(attention_backward);
}

} // namespace vernier::gpu
