#include "engine/backends/cpu/recipe.h"
#include "engine/ops/add.h"
#include "engine/ops/scale.h"

namespace vernier::cpu {
namespace {

/// `body(call, first, count)` works on a range of the flattened operands.
template <class Body>
Recipe streaming(Body body) {
    return {"one vectorised pass", 0, [=](const Call& call) {
                call.for_ranges(call.outputs[0].elements(), Call::task_floats,
                                [&](Index first, Index count) { body(call, first, count); });
            }};
}

Recipe add(const ops::Add& /*op*/, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([](const Call& call, Index i, Index n) {
        call.kernels->add(call.in(0) + i, call.in(1) + i, call.out(0) + i, n);
    });
}

Recipe scale(const ops::Scale& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([factor = static_cast<float>(op.factor)](const Call& call, Index i, Index n) {
        call.kernels->scale(call.in(0) + i, call.inputs.size() > 1 ? factor * call.scalar(1) : factor, call.out(0) + i,
                            n);
    });
}

Recipe soft_cap(const ops::SoftCap& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([cap = static_cast<float>(op.cap)](const Call& call, Index i, Index n) {
        call.kernels->soft_cap(call.in(0) + i, cap, call.out(0) + i, n);
    });
}

Recipe activate(const ops::Activate& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([kind = kernel_activation(op.kind)](const Call& call, Index i, Index n) {
        call.kernels->activate(kind, call.in(0) + i, call.out(0) + i, n);
    });
}

Recipe activate_backward(const ops::ActivateBackward& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([kind = kernel_activation(op.kind)](const Call& call, Index i, Index n) {
        call.kernels->activate_backward(kind, call.in(0) + i, call.in(1) + i, call.out(0) + i, n);
    });
}

Recipe gate(const ops::Gate& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([kind = kernel_activation(op.kind)](const Call& call, Index i, Index n) {
        call.kernels->gate(kind, call.in(0) + i, call.in(1) + i, call.out(0) + i, n);
    });
}

Recipe gate_backward(const ops::GateBackward& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return streaming([kind = kernel_activation(op.kind)](const Call& call, Index i, Index n) {
        call.kernels->gate_backward(kind, call.in(0) + i, call.in(1) + i, call.in(2) + i, call.out(0) + i,
                                    call.out(1) + i, n);
    });
}

} // namespace

void add_elementwise_recipes(Cookbook& book) {
    book.add(add);
    book.add(scale);
    book.add(soft_cap);
    book.add(activate);
    book.add(activate_backward);
    book.add(gate);
    book.add(gate_backward);
}

} // namespace vernier::cpu
