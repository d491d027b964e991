#include "engine/backends/cuda/product.h"
#include "engine/ops/batched_matmul.h"
#include "engine/ops/fused_matmul.h"

namespace vernier::cuda {
namespace {

Outcome fused_matmul(const ops::FusedMatMul& op, NodeWriter& node) {
    using Last = ops::Epilogue::Last;
    const ops::Epilogue& then = op.epilogue;
    const auto input_if = [&](bool exists, Index i) { return exists ? node.in(i).values : Address{}; };
    return multiply(node, {node.in(0), op.transposes.a}, {node.in(1), op.transposes.b},
                    {.result = node.out(0),
                     .bias = input_if(then.bias, ops::Epilogue::bias_input),
                     .addend = input_if(then.addend, then.addend_input()),
                     .activation = kernel_activation(then.activation),
                     .preactivation = input_if(then.last == Last::ActivateBackward, then.preactivation_input()),
                     .activated = then.last == Last::Activate ? node.out(1).values : Address{}});
}

Outcome matmul(const ops::MatMul& op, NodeWriter& node) {
    return fused_matmul({op.transposes, {}}, node);
}

Outcome batched_matmul(const ops::BatchedMatMul& op, NodeWriter& node) {
    return multiply_batch(node, {node.in(0), op.transposes.a}, {node.in(1), op.transposes.b}, node.out(0),
                          node.types().outputs[0].shape[0]);
}

} // namespace

void add_matmul_recipes(Cookbook& book) {
    book.add(batched_matmul);
    book.add(matmul);
    book.add(fused_matmul);
}

} // namespace vernier::cuda
