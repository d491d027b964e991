#include "engine/graph/op.h"

#include "engine/core/error.h"
#include "engine/graph/builder.h"

namespace vernier {

double Op::flops(const Signature& types) const {
    return is_view() ? 0 : static_cast<double>(types.outputs[0].shape.elements());
}

double Op::bytes(const Signature& types) const {
    double total = 0;
    for (const Types* side : {&types.inputs, &types.outputs}) {
        for (const TensorType& type : *side) {
            total += static_cast<double>(type.bytes());
        }
    }
    return is_view() ? 0 : total;
}

GradientList Op::gradient(const GradientRequest& /*request*/) const {
    throw bad_input("{} has no gradient", name());
}

void Op::reference(const ReferenceCall& /*call*/) const {
    internal_fault(fmt::format("{} has no reference", name()));
}

Tensors Op::decompose(const Tensors& /*inputs*/) const {
    internal_fault(fmt::format("{} has no decomposition", name()));
}

} // namespace vernier
