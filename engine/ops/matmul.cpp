#include "engine/ops/matmul.h"

#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"
#include "engine/ops/layout.h"

namespace vernier::ops {
namespace {

TensorType one_matrix(const TensorType& type) {
    return {type.dtype, {type.shape[1], type.shape[2]}};
}

Tensor batched(Tensor a, Tensor b, Transposes transposes) {
    return emit(BatchedMatMul(transposes), {a, b})[0];
}

} // namespace

ProductShape product_shape(const Shape& a, const Shape& b, Transposes transposes) {
    return {.m = transposes.a ? a.columns() : a.rows(),
            .n = transposes.b ? b.rows() : b.columns(),
            .k = transposes.a ? a.rows() : a.columns(),
            .transposes = transposes};
}

std::string MatMul::attributes() const {
    return fmt::format("a{} x b{}", transposes.a ? "^T" : "", transposes.b ? "^T" : "");
}

Types MatMul::infer(const Types& inputs) const {
    require_count(inputs, 2);
    const TensorType& a = inputs[0];
    const TensorType& b = inputs[1];
    require_floats(a);
    require(b.dtype == a.dtype, "the operands differ in dtype");
    const ProductShape size = product_shape(a.shape, b.shape, transposes);
    const Index b_depth = transposes.b ? b.shape.columns() : b.shape.rows();
    require(size.k == b_depth, "the inner extents of {} are {} and {}", attributes(), size.k, b_depth);
    require(b.shape.count() == (transposes.a ? a.shape.count() : nullptr) && !(b.shape.is_ragged() && transposes.b),
            "only the rows of a, and with them those of b, can be ragged");
    return {{a.dtype, transposes.a ? Shape{size.m, size.n} : a.shape.with_columns(size.n)}};
}

double MatMul::flops(const Signature& types) const {
    return product_shape(types.inputs[0].shape, types.inputs[1].shape, transposes).flops();
}

std::vector<ProductShape> MatMul::products(const Types& inputs) const {
    return {product_shape(inputs[0].shape, inputs[1].shape, transposes)};
}

GradientList MatMul::gradient(const GradientRequest& request) const {
    const Tensor a = request.inputs[0];
    const Tensor b = request.inputs[1];
    const Tensor dy = request.incoming();
    const Tensor db = transposes.b ? matmul(dy, a, {true, transposes.a}) : matmul(a, dy, {!transposes.a, false});
    const Tensor da = transposes.a ? matmul(b, dy, {transposes.b, true}) : matmul(dy, b, {false, !transposes.b});
    return {reshape(da, a.shape()), reshape(db, b.shape())};
}

void MatMul::reference(const ReferenceCall& call) const {
    const auto operand = [&](Index input, bool transposed) {
        return transposed ? Matrix(input_matrix(call, input).transpose()) : Matrix(input_matrix(call, input));
    };
    output_matrix(call, 0).noalias() = operand(0, transposes.a) * operand(1, transposes.b);
}

Tensor matmul(Tensor a, Tensor b, Transposes transposes) {
    return emit(MatMul(transposes), {a, b})[0];
}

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
