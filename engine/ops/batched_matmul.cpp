#include "engine/ops/batched_matmul.h"

#include "engine/ops/checks.h"

namespace vernier::ops {
namespace {

TensorType one_matrix(const TensorType& type) {
    return {type.dtype, {type.shape[1], type.shape[2]}};
}

Tensor batched(Tensor a, Tensor b, Transposes transposes) {
    return emit(BatchedMatMul(transposes), {a, b})[0];
}

} // namespace

Types BatchedMatMul::infer(const Types& inputs) const {
    require_count(inputs, 2);
    require(inputs[0].shape.rank() == 3 && inputs[1].shape.rank() == 3, "each operand must be [batch, rows, columns]");
    const Index batch = inputs[0].shape[0];
    require(inputs[1].shape[0] == batch, "the batches are {} and {}", batch, inputs[1].shape[0]);
    const TensorType each = MatMul(transposes).infer({one_matrix(inputs[0]), one_matrix(inputs[1])})[0];
    return {{each.dtype, {batch, each.shape[0], each.shape[1]}}};
}

double BatchedMatMul::flops(const Signature& types) const {
    return products(types.inputs)[0].flops();
}

GradientList BatchedMatMul::gradient(const GradientRequest& request) const {
    const Tensor a = request.inputs[0];
    const Tensor b = request.inputs[1];
    const Tensor dy = request.incoming();
    return {transposes.a ? batched(b, dy, {transposes.b, true}) : batched(dy, b, {false, !transposes.b}),
            transposes.b ? batched(dy, a, {true, transposes.a}) : batched(a, dy, {!transposes.a, false})};
}

std::vector<ProductShape> BatchedMatMul::products(const Types& inputs) const {
    ProductShape product = MatMul(transposes).products({one_matrix(inputs[0]), one_matrix(inputs[1])})[0];
    product.batch = inputs[0].shape[0];
    return {product};
}

void BatchedMatMul::reference(const ReferenceCall& call) const {
    const Signature each{{one_matrix(call.types.inputs[0]), one_matrix(call.types.inputs[1])},
                         {one_matrix(call.types.outputs[0])}};
    const Index batch = call.types.outputs[0].shape[0];
    for (Index i = 0; i < batch; ++i) {
        const auto part = [=](auto all) { return all.subspan(i * std::ssize(all) / batch, std::ssize(all) / batch); };
        MatMul(transposes).reference({each, {part(call.inputs[0]), part(call.inputs[1])}, {part(call.outputs[0])}});
    }
}

} // namespace vernier::ops
