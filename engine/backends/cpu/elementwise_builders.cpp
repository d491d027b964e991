#include "engine/backends/cpu/kernel_builder.h"
#include "engine/ops/add.h"
#include "engine/ops/scale.h"

namespace vernier::cpu {
namespace {

/// `body(call, first, count)` works on a range of the flattened operands.
template <class Body>
BuiltKernel streaming(Body body) {
    return {"one vectorised pass", 0, [=](const Call& call) {
                call.for_ranges(call.outputs[0].elements(), Call::task_floats,
                                [&](Index first, Index count) { body(call, first, count); });
            }};
}

BuiltKernel add(const ops::Add& /*op*/, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([](const Call& call, Index i, Index n) {
        call.kernels->add(call.in(0) + i, call.in(1) + i, call.out(0) + i, n);
    });
}

BuiltKernel scale(const ops::Scale& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([factor = static_cast<float>(op.factor)](const Call& call, Index i, Index n) {
        call.kernels->scale(call.in(0) + i, call.inputs.size() > 1 ? factor * call.scalar(1) : factor, call.out(0) + i,
                            n);
    });
}

BuiltKernel soft_cap(const ops::SoftCap& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([cap = static_cast<float>(op.cap)](const Call& call, Index i, Index n) {
        call.kernels->soft_cap(call.in(0) + i, cap, call.out(0) + i, n);
    });
}

BuiltKernel activate(const ops::Activate& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([kind = kernel_activation(op.kind)](const Call& call, Index i, Index n) {
        call.kernels->activate(kind, call.in(0) + i, call.out(0) + i, n);
    });
}

BuiltKernel activate_backward(const ops::ActivateBackward& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([kind = kernel_activation(op.kind)](const Call& call, Index i, Index n) {
        call.kernels->activate_backward(kind, call.in(0) + i, call.in(1) + i, call.out(0) + i, n);
    });
}

BuiltKernel gate(const ops::Gate& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([kind = kernel_activation(op.kind)](const Call& call, Index i, Index n) {
        call.kernels->gate(kind, call.in(0) + i, call.in(1) + i, call.out(0) + i, n);
    });
}

BuiltKernel gate_backward(const ops::GateBackward& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([kind = kernel_activation(op.kind)](const Call& call, Index i, Index n) {
        call.kernels->gate_backward(kind, call.in(0) + i, call.in(1) + i, call.in(2) + i, call.out(0) + i,
                                    call.out(1) + i, n);
    });
}

} // namespace

void add_elementwise_builders(LoweringTable& table) {
    table.add(add);
    table.add(scale);
    table.add(soft_cap);
    table.add(activate);
    table.add(activate_backward);
    table.add(gate);
    table.add(gate_backward);
}

} // namespace vernier::cpu
