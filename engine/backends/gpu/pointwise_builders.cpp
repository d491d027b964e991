#include "engine/backends/gpu/kernel_builder.h"
#include "engine/ops/add.h"
#include "engine/ops/cast.h"
#include "engine/ops/rope.h"
#include "engine/ops/scale.h"
#include "engine/ops/statistics.h"

namespace vernier::gpu {
namespace {

constexpr const char* one_pass = "one pass";

Outcome add(const ops::Add& /*op*/, NodeWriter& node) {
    node.add(Pointwise{flat(node.in(0)), {.result = flat(node.out(0)), .addend = node.in(1).values}});
    return one_pass;
}

Outcome add_bias(const ops::AddBias& /*op*/, NodeWriter& node) {
    node.add(Pointwise{node.in(0), {.result = node.out(0), .bias = node.in(1).values}});
    return one_pass;
}

Outcome scale(const ops::Scale& op, NodeWriter& node) {
    node.add(Scale{flat(node.in(0)).columns, node.in(0).values, node.out(0).values, static_cast<float>(op.factor),
                   node.input_count() > 1 ? node.scalar(1) : nullptr});
    return one_pass;
}

Outcome soft_cap(const ops::SoftCap& op, NodeWriter& node) {
    node.add(SoftCap{flat(node.in(0)).columns, node.in(0).values, node.out(0).values, static_cast<float>(op.cap)});
    return one_pass;
}

Outcome activate(const ops::Activate& op, NodeWriter& node) {
    Matrix nowhere = flat(node.out(0));
    nowhere.values = {};
    node.add(Pointwise{flat(node.in(0)),
                       {.result = nowhere, .activation = kernel_activation(op.kind), .activated = node.out(0).values}});
    return one_pass;
}

Outcome activate_backward(const ops::ActivateBackward& op, NodeWriter& node) {
    node.add(Pointwise{
        flat(node.in(1)),
        {.result = flat(node.out(0)), .activation = kernel_activation(op.kind), .preactivation = node.in(0).values}});
    return one_pass;
}

Outcome gate(const ops::Gate& op, NodeWriter& node) {
    node.add(Gate{kernel_activation(op.kind), flat(node.in(0)).columns, node.in(0).values, node.in(1).values,
                  node.out(0).values});
    return one_pass;
}

Outcome gate_backward(const ops::GateBackward& op, NodeWriter& node) {
    node.add(GateBackward{kernel_activation(op.kind), flat(node.in(0)).columns, node.in(0).values, node.in(1).values,
                          node.in(2).values, node.out(0).values, node.out(1).values});
    return one_pass;
}

Outcome dropout(const ops::Dropout& op, NodeWriter& node) {
    node.add(Dropout{node.in(0), node.out(0).values, node.dropout(op.site)});
    return one_pass;
}

Outcome rope_table(const ops::RopeTable& op, NodeWriter& node) {
    node.add(RopeTable{node.integers(0), node.table(op.frequencies), op.magnitude, node.out(0)});
    return "with angles of 64 bits, because one of thousands of radians has few fp32 digits left";
}

Outcome rope(const ops::Rope& op, NodeWriter& node) {
    node.add(Rope{node.in(0), node.out(0).values, node.in(1).values, node.types().inputs[0].shape[2], op.inverse});
    return one_pass;
}

void find_largest(NodeWriter& node, float* largest, std::int32_t* bins) {
    node.add(Clear{reinterpret_cast<std::byte*>(largest), sizeof(float)});
    node.add(Statistics{node.in(0).values, flat(node.in(0)).columns, largest, bins});
}

Outcome cast(const ops::Cast& /*op*/, NodeWriter& node) {
    const bool scales = is_scaled(node.types().outputs[0].dtype);
    if (scales) {
        auto* largest = node.scratch<float>(1);
        find_largest(node, largest, nullptr);
        node.add(ChooseScale{largest, node.out(0).values});
    }
    node.add(Copy{flat(node.in(0)), flat(node.out(0))});
    return scales ? "one pass for the largest value, which sets the scale, and one to convert" : one_pass;
}

Outcome stats(const ops::Statistics& /*op*/, NodeWriter& node) {
    node.add(Clear{node.out(0).values.data, node.types().outputs[0].bytes()});
    find_largest(node, node.scalar_out(1), node.integers_out(0));
    return "a histogram for each block";
}

} // namespace

void add_pointwise_builders(LoweringTable& table) {
    table.add(add);
    table.add(add_bias);
    table.add(scale);
    table.add(soft_cap);
    table.add(activate);
    table.add(activate_backward);
    table.add(gate);
    table.add(gate_backward);
    table.add(dropout);
    table.add(rope_table);
    table.add(rope);
    table.add(cast);
    table.add(stats);
}

} // namespace vernier::gpu
