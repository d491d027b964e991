#include "engine/backends/gpu/kernel_builder.h"
#include "engine/backends/term_tables.h"
#include "engine/ops/map.h"

namespace vernier::gpu {
namespace {

using kernels::Combine;

/// A launch of the nest, which still lacks its operands.
Einsum launch_of(const ops::LoopNest& nest, NodeWriter& node) {
    constexpr double long_sum = 256;
    const Index elements = ops::shape_of(nest.output).elements();
    return {.terms = TermTables(nest).placed([&](const auto& table) { return node.table(table); }),
            .elements = elements,
            .shares_sums = nest.points() >= long_sum * static_cast<double>(elements)};
}

Outcome einsum(const ops::Einsum& op, NodeWriter& node) {
    Einsum launch = launch_of(op.nest, node);
    launch.combine = op.reduction == ops::Reduction::Max ? Combine::Max : Combine::Sum;
    launch.a = node.in(0).values;
    launch.b = node.input_count() > 1 ? node.in(1).values : Address{};
    launch.out = node.out(0).values;
    launch.scale = static_cast<float>(op.scale);
    node.add(launch);
    return launch.shares_sums ? "no matrix product, so a block for each sum"
                              : "no matrix product, so a thread an element";
}

Outcome max_backward(const ops::MaxBackward& op, NodeWriter& node) {
    Einsum find = launch_of(op.nest, node);
    find.combine = Combine::Max;
    find.a = node.in(0).values;
    find.out = node.scratch_matrix(Format::F32, 1, find.elements).values;
    node.add(find);

    Einsum share = find;
    share.combine = Combine::Matches;
    share.own = find.out;
    share.dividend = node.in(1).values;
    share.out = node.scratch_matrix(Format::F32, 1, find.elements).values;
    node.add(share);

    Einsum route = launch_of(routing_of(op.nest), node);
    route.combine = Combine::Matches;
    route.a = find.out;
    route.b = share.out;
    route.own = find.a;
    route.out = node.out(0).values;
    node.add(route);
    return "finds each maximum, counts its ties, and shares the gradient among them";
}

Outcome map(const ops::Map& op, NodeWriter& node) {
    std::vector<MapInput> inputs;
    for (const TensorType& type : node.types().inputs) {
        const std::vector<kernels::Loop> loops = broadcast_loops(type.shape, op.shape);
        inputs.push_back(
            {node.in(std::ssize(inputs)).values, type.dtype == DType::I32, node.table(loops), std::ssize(loops)});
    }
    const std::vector<kernels::Instruction> program = instructions_of(op.formula);
    node.add(
        Map{node.table(program), std::ssize(program), node.table(inputs), node.out(0).values, op.shape.elements()});
    return "one pass, a thread an element";
}

} // namespace

void add_einsum_builders(LoweringTable& table) {
    table.add(einsum);
    table.add(max_backward);
    table.add(map);
}

} // namespace vernier::gpu
