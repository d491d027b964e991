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

int depth_of(const ops::AttentionSize& size) {
    return static_cast<int>(round_up(size.head_dim, 16));
}

/// The most warps whose tiles fit in a block's shared memory. 0 if not even one's do.
int warps_that_fit(const NodeWriter& node, const ops::AttentionSize& size, bool backward) {
    int warps = static_cast<int>(number_set(node.machine().settings, "strip").value_or(64) / 16);
    while (warps > 0 && gpu::attention_shared_bytes(format_of(node), depth_of(size), warps, backward) >
                            node.machine().gpu.shared_bytes) {
        warps /= 2;
    }
    return warps;
}

Unsupported too_wide(const NodeWriter& node, const ops::AttentionSize& size) {
    const Gpu& gpu = node.machine().gpu;
    return {fmt::format("attention in {} with heads {} wide needs more than the {} of shared memory that the {} gives "
                        "a block",
                        input_name(node.types().arithmetic.input), size.head_dim, format_bytes(gpu.shared_bytes),
                        gpu.name)};
}

/// The kernels read tiles as they lie in memory, so an operand of another format or an odd width is staged.
Address operand(NodeWriter& node, Index input, const ops::AttentionSize& size) {
    const Matrix whole = node.in(input);
    const Index rows = whole.rows * whole.columns / size.head_dim;
    return node.as({whole.values, rows, size.head_dim, size.head_dim}, format_of(node), rows, depth_of(size)).values;
}

gpu::Attention heads_of(const ops::AttentionOptions& options, NodeWriter& node, int warps) {
    const ops::AttentionSize size(node.types().inputs, options);
    const std::optional<Index> positions = ops::positions_input(node.types().inputs, options);
    const Address q = operand(node, Q, size);
    const auto beside_q = [&](Index input) {
        return options.packed_heads > 0 ? q + input * size.heads * depth_of(size) : operand(node, input, size);
    };
    return {.batch = static_cast<int>(size.batch),
            .tokens = static_cast<int>(size.tokens),
            .heads = static_cast<int>(size.heads),
            .kv_heads = static_cast<int>(size.kv_heads),
            .head_dim = static_cast<int>(size.head_dim),
            .depth = depth_of(size),
            .window = static_cast<int>(size.window),
            .scale = static_cast<float>(options.scale),
            .softcap = static_cast<float>(options.softcap),
            .dropout = node.dropout(options.dropout),
            .q = q,
            .k = beside_q(K),
            .v = beside_q(V),
            .warps = warps,
            .positions = positions ? node.integers(*positions) : nullptr,
            .parts = static_cast<int>(options.parts())};
}

std::string describe(const gpu::Attention& heads) {
    return fmt::format("flash attention {}, in tiles of {} x {} tokens",
                       heads.q.format == Format::F32 ? "in fp32, with no tensor cores" : "on tensor cores",
                       16 * heads.warps, gpu::AttentionTile(heads.q.format, heads.depth).tokens);
}

Outcome attention(const ops::Attention& op, NodeWriter& node) {
    const ops::AttentionSize size(node.types().inputs, op.options);
    const int warps = warps_that_fit(node, size, false);
    if (warps == 0) {
        return too_wide(node, size);
    }
    const gpu::Attention heads = heads_of(op.options, node, warps);
    node.add(gpu::AttentionForward{heads, node.out(0).values, node.scalar_out(1)});
    return describe(heads);
}

Outcome attention_backward(const ops::AttentionBackward& op, NodeWriter& node) {
    const ops::AttentionSize size(node.types().inputs, op.options);
    const int warps = warps_that_fit(node, size, true);
    if (warps == 0) {
        return too_wide(node, size);
    }
    const gpu::Attention heads = heads_of(op.options, node, warps);
    const auto gradient_of = [&](Index input) {
        return heads.parts > 1 ? node.out(0).values + input * size.heads * size.head_dim : node.out(input).values;
    };
    node.add(gpu::AttentionBackward{heads, node.in(Out).values, node.scalar(LogSumExp), operand(node, DOut, size),
                                    node.scratch<gpu::AttentionBackward::Query>(node.in(Out).rows), gradient_of(Q),
                                    gradient_of(K), gradient_of(V)});
    return describe(heads) + "; one kernel for the queries and one for the keys, with no atomics";
}

} // namespace

void add_attention_builders(LoweringTable& table) {
    table.add(attention);
    table.add(attention_backward);
}

} // namespace vernier::cuda
