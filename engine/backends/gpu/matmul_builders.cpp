#include "engine/backends/gpu/kernel_builder.h"
#include "engine/ops/fused_matmul.h"
#include "engine/ops/matmul.h"

namespace vernier::gpu {
namespace {

Outcome fused_matmul(const ops::FusedMatMul& op, NodeWriter& node) {
    using Last = ops::Epilogue::Last;
    const ops::Epilogue& then = op.epilogue;
    const auto input_if = [&](bool exists, Index i) { return exists ? node.in(i).values : Address{}; };
    return node.multiply({node.in(0), op.transposes.a}, {node.in(1), op.transposes.b},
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

/// The matrices of a batch follow each other in the rows of each tensor.
Outcome batched_matmul(const ops::BatchedMatMul& op, NodeWriter& node) {
    const Index batch = node.types().outputs[0].shape[0];
    const auto first = [&](const Matrix& all) { return all.part(0, 0, all.rows / batch, all.columns); };
    const auto stride = [&](const Matrix& all) { return all.rows / batch * all.stride; };
    return node.machine().multiply_batch(node, {.a = {first(node.in(0)), op.transposes.a, stride(node.in(0))},
                                                .b = {first(node.in(1)), op.transposes.b, stride(node.in(1))},
                                                .epilogue = {first(node.out(0))},
                                                .accumulation = kernel_format(node.types().arithmetic.accumulation),
                                                .batches = batch,
                                                .result_batch_stride = stride(node.out(0))});
}

} // namespace

void add_matmul_builders(LoweringTable& table) {
    table.add(batched_matmul);
    table.add(matmul);
    table.add(fused_matmul);
}

} // namespace vernier::gpu
