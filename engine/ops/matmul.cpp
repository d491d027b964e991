#include "engine/ops/matmul.h"

#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"
#include "engine/ops/layout.h"

namespace vernier::ops {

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

} // namespace vernier::ops
