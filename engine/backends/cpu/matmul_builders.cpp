#include "engine/backends/cpu/parallel_gemm.h"
#include "engine/ops/fused_matmul.h"
#include "engine/ops/matmul.h"

namespace vernier::cpu {
namespace {

kernels::Operand operand_of(kernels::Input values, const Signature& types, Index input, bool transposed) {
    const auto& [dtype, shape, panels] = types.inputs[input];
    kernels::Operand operand{values, shape.columns(), 1, input_rounding(types.arithmetic, dtype)};
    if (panels) {
        operand.row_stride = panels.of_rows ? 1 : panels.width;
        operand.column_stride = panels.of_rows ? panels.width : 1;
        operand.panel_stride = panels.width * (panels.of_rows ? shape.columns() : shape.rows());
    }
    if (transposed) {
        std::swap(operand.row_stride, operand.column_stride);
    }
    return operand;
}

/// The first product of a node, with no epilogue. Its operands are the real ones when it runs, and null ones of the
/// right formats when it is planned.
template <class Operands>
kernels::Gemm bare_problem(const ProductShape& product, const Signature& types, const Operands& operands) {
    return {.m = product.m,
            .n = product.n,
            .k = product.k,
            .a = operand_of(operands.in(0), types, 0, product.transposes.a),
            .b = operand_of(operands.in(1), types, 1, product.transposes.b),
            .c = operands.out(0),
            .c_stride = product.n,
            .accumulation = kernel_format(types.arithmetic.accumulation)};
}

template <class Operands>
kernels::Gemm problem_of(const ops::FusedMatMul& op, const Signature& types, const Operands& operands) {
    using Last = ops::Epilogue::Last;
    const ops::Epilogue& then = op.epilogue;
    const auto input_if = [&](bool exists, Index i) { return exists ? operands.in(i) : kernels::Input{}; };
    ProductShape product = ops::product_shape(types.inputs[0].shape, types.inputs[1].shape, op.transposes);
    (op.transposes.a ? product.k : product.m) = operands.rows(0);
    kernels::Gemm problem = bare_problem(product, types, operands);
    problem.bias = input_if(then.bias, ops::Epilogue::bias_input);
    problem.addend = input_if(then.addend, then.addend_input());
    problem.activation = kernel_activation(then.activation);
    problem.activated = then.last == Last::Activate ? operands.out(1) : kernels::Output{};
    problem.preactivation = input_if(then.last == Last::ActivateBackward, then.preactivation_input());
    return problem;
}

BuiltKernel fused_matmul(const ops::FusedMatMul& op, const Signature& types, const Machine& machine) {
    const ParallelGemm gemm(problem_of(op, types, Unbound{&types}), machine, types.inputs[0].shape.is_ragged());
    return {gemm.describe() + (types.inputs[1].panels ? "; the weight is stored in panels" : ""),
            gemm.workspace_floats(),
            [=](const Call& call) { gemm.run(problem_of(op, types, call), call, call.workspace); }, gemm.cost(),
            gemm.is_native()};
}

BuiltKernel matmul(const ops::MatMul& op, const Signature& types, const Machine& machine) {
    return fused_matmul({op.transposes, {}}, types, machine);
}

kernels::Gemm member_of_batch(kernels::Gemm problem, Index i) {
    problem.a.values = problem.a.values + i * problem.m * problem.k;
    problem.b.values = problem.b.values + i * problem.k * problem.n;
    problem.c = problem.c + i * problem.m * problem.n;
    return problem;
}

/// Threads take whole products if there are enough of those, and else share each.
BuiltKernel batched_matmul(const ops::BatchedMatMul& op, const Signature& types, const Machine& machine) {
    const ProductShape product = op.products(types.inputs)[0];
    const bool each_alone = product.batch >= machine.threads;
    Machine team = machine;
    team.threads = each_alone ? 1 : machine.threads;
    const ParallelGemm gemm(bare_problem(product, types, Unbound{&types}), team);
    const auto run = [=](const Call& call) {
        const kernels::Gemm first = bare_problem(product, types, call);
        if (each_alone) {
            call.for_each(product.batch, [&](Index i, Index thread) {
                gemm.multiply(member_of_batch(first, i), call.workspace + thread * gemm.workspace_floats());
            });
        }
        for (Index i = 0; !each_alone && i < product.batch; ++i) {
            gemm.run(member_of_batch(first, i), call, call.workspace);
        }
    };
    return {(each_alone ? "a product a task; " : "one after another; ") + gemm.describe(),
            gemm.workspace_floats() * (each_alone ? machine.threads : 1), run, gemm.cost(), gemm.is_native()};
}

} // namespace

PanelLayout packed_form(const Op& op, const Signature& types, Index input, const Machine& machine) {
    const bool is_plain_product =
        dynamic_cast<const ops::MatMul*>(&op) != nullptr || dynamic_cast<const ops::FusedMatMul*>(&op) != nullptr;
    if (!is_plain_product || input != 1 || types.inputs[1].dtype != DType::F32 || types.inputs[1].shape.rank() != 2) {
        return {};
    }
    const ProductShape product = op.products(types.inputs)[0];
    Signature row_major = types;
    row_major.inputs[1].panels = {};
    const bool packs = ParallelGemm(bare_problem(product, row_major, Unbound{&types}), machine).is_packed();
    return packs ? PanelLayout{machine.isa->kernels->gemm_tile_columns, product.transposes.b} : PanelLayout{};
}

void add_matmul_builders(LoweringTable& table) {
    table.add(batched_matmul);
    table.add(matmul);
    table.add(fused_matmul);
}

} // namespace vernier::cpu
