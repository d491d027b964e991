#include "engine/backends/cpu/parallel_gemm.h"
#include "engine/ops/fused_matmul.h"

namespace vernier::cpu {
namespace {

/// A product's operands: the real ones when it runs, and null ones of the right formats when it is planned.
template <class Operands>
kernels::Gemm problem_of(const ops::FusedMatMul& op, const Signature& types, const Operands& operands) {
    using Last = ops::Epilogue::Last;
    const auto operand = [&](Index i, bool transposed) {
        const Index columns = types.inputs[i].shape.columns();
        return kernels::Operand{operands.in(i), transposed ? 1 : columns, transposed ? columns : 1,
                                input_rounding(types.arithmetic, types.inputs[i].dtype)};
    };
    const ops::Epilogue& epilogue = op.epilogue;
    const auto [m, n, k] = ops::product_size(types.inputs[0].shape, types.inputs[1].shape, op.transposes);
    return {.m = m,
            .n = n,
            .k = k,
            .a = operand(0, op.transposes.a),
            .b = operand(1, op.transposes.b),
            .c = operands.out(0),
            .c_stride = n,
            .accumulation = kernel_format(types.arithmetic.accumulation),
            .bias = epilogue.bias ? operands.in(ops::Epilogue::bias_input) : kernels::Input{},
            .addend = epilogue.addend ? operands.in(epilogue.addend_input()) : kernels::Input{},
            .activation = kernel_activation(epilogue.activation),
            .activated = epilogue.last == Last::Activate ? operands.out(1) : kernels::Output{},
            .preactivation = epilogue.last == Last::ActivateBackward ? operands.in(epilogue.preactivation_input())
                                                                     : kernels::Input{}};
}

Recipe fused_matmul(const ops::FusedMatMul& op, const Signature& types, const Machine& machine) {
    const ParallelGemm gemm(problem_of(op, types, Unbound{&types}), machine);
    return {gemm.describe(), gemm.workspace_floats(),
            [=](const Call& call) { gemm.run(problem_of(op, types, call), call, call.workspace); }};
}

Recipe matmul(const ops::MatMul& op, const Signature& types, const Machine& machine) {
    return fused_matmul({op.transposes, {}}, types, machine);
}

} // namespace

void add_matmul_recipes(Cookbook& book) {
    book.add(matmul);
    book.add(fused_matmul);
}

} // namespace vernier::cpu
