#include "engine/backends/cpu/parallel_gemm.h"
#include "engine/ops/fused_matmul.h"

namespace vernier::cpu {
namespace {

kernels::Matrix layout_of(const Shape& shape, bool transposed) {
    return transposed ? kernels::Matrix{nullptr, 1, shape.columns()} : kernels::Matrix{nullptr, shape.columns(), 1};
}

kernels::Gemm bound(kernels::Gemm problem, const ops::Epilogue& epilogue, const Call& call) {
    using Last = ops::Epilogue::Last;
    problem.a.data = call.in(0);
    problem.b.data = call.in(1);
    problem.c = call.out(0);
    problem.bias = epilogue.bias ? call.in(ops::Epilogue::bias_input) : nullptr;
    problem.addend = epilogue.addend ? call.in(epilogue.addend_input()) : nullptr;
    problem.activation = kernel_activation(epilogue.activation);
    problem.activated = epilogue.last == Last::Activate ? call.out(1) : nullptr;
    problem.preactivation = epilogue.last == Last::ActivateBackward ? call.in(epilogue.preactivation_input()) : nullptr;
    return problem;
}

Recipe fused_matmul(const ops::FusedMatMul& op, const Signature& types, const Machine& machine) {
    const Shape& a = types.inputs[0].shape;
    const Shape& b = types.inputs[1].shape;
    const auto [m, n, k] = ops::product_size(a, b, op.transposes);
    const kernels::Gemm problem{m, n, k, layout_of(a, op.transposes.a), layout_of(b, op.transposes.b), nullptr, n};
    const ParallelGemm gemm(problem, machine);
    return {gemm.describe(), gemm.workspace_floats(), [=, epilogue = op.epilogue](const Call& call) {
                gemm.run(bound(problem, epilogue, call), call, call.workspace);
            }};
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
