#include "engine/backends/cuda/kernel_builder.h"
#include "engine/core/units.h"
#include "engine/ops/attention.h"

#include <fmt/core.h>

namespace vernier::cuda {
namespace {

using namespace ops::attention_input;

Format format_of(const NodeWriter& node) {
    return kernel_format(node.types().arithmetic.input);
}

int depth_of(const NodeWriter& node) {
    return static_cast<int>(round_up(node.in(Q).columns, 16));
}

/// The most warps whose tiles fit in a block's shared memory. 0 if not even one's do.
int warps_that_fit(const NodeWriter& node, bool backward) {
    int warps = static_cast<int>(number_set(node.machine().settings, "strip").value_or(64) / 16);
    while (warps > 0 && gpu::attention_shared_bytes(format_of(node), depth_of(node), warps, backward) >
                            node.machine().gpu.shared_bytes) {
        warps /= 2;
    }
    return warps;
}

Unsupported too_wide(const NodeWriter& node) {
    const Gpu& gpu = node.machine().gpu;
    return {fmt::format("attention in {} with heads {} wide needs more than the {} of shared memory that the {} gives "
                        "a block",
                        input_name(node.types().arithmetic.input), node.in(Q).columns, format_bytes(gpu.shared_bytes),
                        gpu.name)};
}

/// The kernels read tiles as they lie in memory, so an operand of another format or an odd width is staged.
Address operand(NodeWriter& node, Index input) {
    return node.as(node.in(input), format_of(node), node.in(input).rows, depth_of(node)).values;
}

gpu::Attention heads_of(const ops::AttentionOptions& options, NodeWriter& node, int warps) {
    const ops::AttentionSize size(node.types().inputs, options);
    const std::optional<Index> positions = ops::positions_input(node.types().inputs, options);
    return {.batch = static_cast<int>(size.batch),
            .tokens = static_cast<int>(size.tokens),
            .heads = static_cast<int>(size.heads),
            .kv_heads = static_cast<int>(size.kv_heads),
            .head_dim = static_cast<int>(size.head_dim),
            .depth = depth_of(node),
            .window = static_cast<int>(size.window),
            .scale = static_cast<float>(options.scale),
            .softcap = static_cast<float>(options.softcap),
            .dropout = node.dropout(options.dropout),
            .q = operand(node, Q),
            .k = operand(node, K),
            .v = operand(node, V),
            .warps = warps,
            .positions = positions ? node.integers(*positions) : nullptr};
}

std::string describe(const gpu::Attention& heads) {
    return fmt::format("flash attention {}, in tiles of {} x {} tokens",
                       heads.q.format == Format::F32 ? "in fp32, with no tensor cores" : "on tensor cores",
                       16 * heads.warps, gpu::AttentionTile(heads.q.format, heads.depth).tokens);
}

Outcome attention(const ops::Attention& op, NodeWriter& node) {
    const int warps = warps_that_fit(node, false);
    if (warps == 0) {
        return too_wide(node);
    }
    const gpu::Attention heads = heads_of(op.options, node, warps);
    node.add(gpu::AttentionForward{heads, node.out(0).values, node.scalar_out(1)});
    return describe(heads);
}

Outcome attention_backward(const ops::AttentionBackward& op, NodeWriter& node) {
    const int warps = warps_that_fit(node, true);
    if (warps == 0) {
        return too_wide(node);
    }
    const gpu::Attention heads = heads_of(op.options, node, warps);
    node.add(gpu::AttentionBackward{heads, node.in(Out).values, node.scalar(LogSumExp), operand(node, DOut),
                                    node.scratch<gpu::AttentionBackward::Query>(node.in(Q).rows), node.out(0).values,
                                    node.out(1).values, node.out(2).values});
    return describe(heads) + "; one kernel for the queries and one for the keys, with no atomics";
}

} // namespace

void add_attention_builders(LoweringTable& table) {
    table.add(attention);
    table.add(attention_backward);
}

} // namespace vernier::cuda
