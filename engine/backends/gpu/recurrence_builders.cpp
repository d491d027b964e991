#include "engine/backends/gpu/kernel_builder.h"
#include "engine/ops/recurrence.h"

namespace vernier::gpu {
namespace {

kernels::Records records_of(const NodeWriter& node, Index positions, bool is_cached) {
    const Shape& shape = node.types().inputs[positions].shape;
    return {node.integers(positions), is_cached ? node.integers(node.input_count() - 1) : nullptr, shape.elements(),
            shape.columns()};
}

Outcome causal_convolution(const ops::CausalConvolution& op, NodeWriter& node) {
    using Op = ops::CausalConvolution;
    const bool is_cached = node.input_count() > Op::Cache;
    node.add(CausalConvolution{node.in(Op::X), node.in(Op::Weight).values,
                               is_cached ? node.in(Op::Cache).values : Address{}, node.out(0).values,
                               records_of(node, Op::Positions, is_cached), node.in(Op::Weight).columns, op.reversed});
    return "each token by itself";
}

Outcome causal_convolution_backward(const ops::CausalConvolutionBackward& op, NodeWriter& node) {
    node.add(CausalConvolutionBackward{node.in(0), node.in(1).values, node.out(0).values, records_of(node, 2, false),
                                       op.taps});
    return "a thread for each weight";
}

DeltaRule delta_heads(const NodeWriter& node, bool is_cached) {
    using namespace ops::delta_input;
    const Shape& k = node.types().inputs[K].shape;
    return {
        {node.in(Q).values, node.in(K).values, node.in(V).values, node.in(LogDecay).values, node.in(Strength).values},
        {k[2], k[3], node.in(V).columns},
        records_of(node, Positions, is_cached)};
}

Outcome delta_rule(const ops::DeltaRule& /*op*/, NodeWriter& node) {
    const bool is_cached = node.input_count() > ops::delta_input::State;
    DeltaRule launch = delta_heads(node, is_cached);
    std::string how = node.machine().share_delta_rule(node, launch, false);
    launch.tensors.out = node.out(0).values;
    if (is_cached) {
        node.add_copy(node.in(ops::delta_input::State), node.out(1));
        launch.tensors.states = node.out(1).values;
    }
    node.add(launch);
    return how;
}

Outcome delta_rule_backward(const ops::DeltaRuleBackward& /*op*/, NodeWriter& node) {
    DeltaRule launch = delta_heads(node, false);
    std::string how = node.machine().share_delta_rule(node, launch, true);
    auto& tensors = launch.tensors;
    tensors.d_out = node.in(ops::delta_input::DOut).values;
    for (Index i = 0;
         Address * gradient : {&tensors.dq, &tensors.dk, &tensors.dv, &tensors.d_log_decay, &tensors.d_strength}) {
        *gradient = node.out(i++).values;
    }
    launch.borders = node.scratch<float>(launch.size.heads * kernels::DeltaSize::borders(launch.records.tokens) *
                                         launch.size.state());
    node.add(launch);
    return how;
}

} // namespace

void add_recurrence_builders(LoweringTable& table) {
    table.add(causal_convolution);
    table.add(causal_convolution_backward);
    table.add(delta_rule);
    table.add(delta_rule_backward);
}

} // namespace vernier::gpu
