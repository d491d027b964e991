#include "engine/backends/gpu/kernel_builder.h"
#include "engine/backends/router.h"

namespace vernier::gpu {
namespace {

/// `operand` may be absent.
Route routing_of(const ops::Routing& routing, NodeWriter& node, Index operand) {
    const Matrix logits = node.in(0);
    return {.router = router_of(routing, node.types()),
            .logits = logits,
            .other = operand < node.input_count() ? node.in(operand) : Matrix{},
            .scratch = node.scratch<float>(3 * logits.rows * logits.columns)};
}

Outcome route(const ops::Route& op, NodeWriter& node) {
    Route launch = routing_of(op.routing, node, 1);
    launch.ids = node.integers_out(ops::Route::Ids);
    launch.weights = node.out(ops::Route::Weights).values;
    if (op.routing.shows_load) {
        launch.scores = node.out(ops::Route::Scores).values;
        launch.chosen = node.out(ops::Route::Chosen).values;
    }
    node.add(launch);
    return "a thread a token";
}

Outcome route_backward(const ops::RouteBackward& op, NodeWriter& node) {
    Route launch = routing_of(op.routing, node, 3);
    launch.ids = reinterpret_cast<std::int32_t*>(node.in(1).values.data);
    launch.d_weights = node.in(2).values;
    launch.d_logits = node.out(0).values;
    node.add(launch);
    return "a thread a token";
}

SortSlots sorted_slots(NodeWriter& node, Index experts) {
    const Shape& ids = node.types().inputs[2].shape;
    const SortSlots launch{node.integers(2),
                           ids.rows(),
                           ids.columns(),
                           experts,
                           node.scratch<std::int32_t>(experts + 1),
                           node.scratch<std::int32_t>(ids.elements())};
    node.add(launch);
    return launch;
}

constexpr const char* by_expert = "tiles of the tokens routed to each expert, with no tensor cores";

Outcome grouped_matmul(const ops::GroupedMatMul& op, NodeWriter& node) {
    const SortSlots sorted = sorted_slots(node, node.types().inputs[1].shape[0]);
    const Matrix out = node.out(0);
    const Matrix each = op.sums ? node.scratch_matrix(Format::F32, sorted.tokens * sorted.slots, out.columns) : out;
    node.add(
        GroupedGemm{sorted, node.in(0), node.in(1), each, op.reversed, kernel_format(node.types().arithmetic.input)});
    if (op.sums) {
        node.add(SumRows{each, out});
    }
    return by_expert;
}

Outcome grouped_outer(const ops::GroupedOuter& op, NodeWriter& node) {
    node.add(GroupedOuter{sorted_slots(node, op.experts), node.in(0), node.in(1), node.out(0).values,
                          kernel_format(node.types().arithmetic.input)});
    return by_expert;
}

} // namespace

void add_expert_builders(LoweringTable& table) {
    table.add(route);
    table.add(route_backward);
    table.add(grouped_matmul);
    table.add(grouped_outer);
}

} // namespace vernier::gpu
