#include "engine/ops/multiply.h"

#include "engine/ops/add.h"
#include "engine/ops/checks.h"

namespace vernier::ops {

Types Multiply::infer(const Types& inputs) const {
    require_count(inputs, 2);
    require_floats(inputs[0]);
    require_type(inputs[1], inputs[1].shape.rank() == 1 ? row_of(inputs[0]) : inputs[0], "the factor");
    return {inputs[0]};
}

GradientList Multiply::gradient(const GradientRequest& request) const {
    const Tensor b = request.inputs[1];
    const Tensor for_b = multiply(request.incoming(), request.inputs[0]);
    return {multiply(request.incoming(), b), b.shape() == for_b.shape() ? for_b : emit(SumRows{}, {for_b})[0]};
}

void Multiply::reference(const ReferenceCall& call) const {
    const auto b = call.inputs[1];
    for (std::size_t i = 0; i < call.outputs[0].size(); ++i) {
        call.outputs[0][i] = call.inputs[0][i] * b[i % b.size()];
    }
}

Map Multiply::as_map(const Shape& shape) {
    Formula product;
    const Index a = product.input(0);
    product.apply(Code::Multiply, a, product.input(1));
    return {product, shape};
}

Tensor multiply(Tensor a, Tensor b) {
    return emit(Multiply{}, {a, b})[0];
}

} // namespace vernier::ops
