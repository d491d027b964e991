#include "engine/backends/gpu/kernel_builder.h"
#include "engine/ops/cache.h"

namespace vernier::gpu {
namespace {

using namespace ops::attention_input;

Outcome cache_write(const ops::CacheWrite& /*op*/, NodeWriter& node) {
    node.add_copy(node.in(0), node.out(0));
    const Shape& chunk = node.types().inputs[1].shape;
    node.add(CacheWrite{
        {node.in(1), node.out(0).values},
        {node.integers(2), node.integers(3), chunk[0] * chunk[1], chunk[2], node.types().inputs[0].shape[2]}});
    return "a copy";
}

Outcome cached_attention(const ops::CachedAttention& op, NodeWriter& node) {
    const ops::CachedSize size(node.types().inputs, op.options);
    node.add(CachedAttention{
        .q = node.in(Q),
        .k = {node.in(K), node.in(PastK).values},
        .v = {node.in(V), node.in(PastV).values},
        .chunk = {node.integers(CacheSlots), node.integers(CachePositions), size.tokens, size.kv_heads, size.capacity},
        .out = node.out(0).values,
        .heads = size.heads,
        .window = size.window,
        .scale = static_cast<float>(op.options.scale),
        .softcap = static_cast<float>(op.options.softcap),
        .rounding = kernel_format(node.types().arithmetic.input)});
    return "a block a query, whose threads share its keys, with no tensor cores";
}

} // namespace

void add_cache_builders(LoweringTable& table) {
    table.add(cache_write);
    table.add(cached_attention);
}

} // namespace vernier::gpu
