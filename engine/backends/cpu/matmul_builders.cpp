#include "engine/backends/cpu/parallel_gemm.h"
#include "engine/ops/joint_matmul.h"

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

/// The product of an input and the next, with no epilogue. Its operands are the real ones when it runs, and null ones
/// of the right formats when it is planned.
template <class Operands>
kernels::Gemm bare_problem(const ProductShape& product, const Signature& types, const Operands& operands,
                           Index input = 0, Index output = 0) {
    return {.m = product.m,
            .n = product.n,
            .k = product.k,
            .a = operand_of(operands.in(input), types, input, product.transposes.a),
            .b = operand_of(operands.in(input + 1), types, input + 1, product.transposes.b),
            .c = operands.out(output),
            .c_stride = product.n,
            .accumulation = kernel_format(types.arithmetic.accumulation)};
}

/// A node's products, each with the epilogue of its sum.
class NodeTerms {
public:
    template <class Operands>
    NodeTerms(const ops::JointMatMul& op, const Signature& types, const Operands& operands) {
        op.for_each_sum([&](const ops::JointMatMul::Sum& sum, Index first, Index output) {
            using Last = ops::Epilogue::Last;
            const ops::Epilogue& then = sum.epilogue;
            const auto input_if = [&](bool exists, Index i) {
                return exists ? operands.in(first + i) : kernels::Input{};
            };
            for (Index i = 0; i < std::ssize(sum.terms); ++i) {
                const Index a = first + 2 * i;
                ProductShape product =
                    ops::product_shape(types.inputs[a].shape, types.inputs[a + 1].shape, sum.terms[i]);
                (product.transposes.a ? product.k : product.m) = operands.rows(a);
                kernels::Gemm& term = terms_.at(count_++) = bare_problem(product, types, operands, a, output);
                term.bias = input_if(then.bias, sum.bias_input());
                term.addend = input_if(then.addend, sum.addend_input());
                term.activation = kernel_activation(then.activation);
                term.activated = then.last == Last::Activate ? operands.out(output + 1) : kernels::Output{};
                term.preactivation = input_if(then.last == Last::ActivateBackward, sum.preactivation_input());
                term.starts = i == 0;
                term.ends = i + 1 == std::ssize(sum.terms);
            }
        });
    }

    [[nodiscard]] ParallelGemm::Terms all() const { return {terms_.data(), count_}; }

private:
    static_assert(ops::JointMatMul::most_terms <= ParallelGemm::most_terms);
    std::array<kernels::Gemm, ParallelGemm::most_terms> terms_{};
    std::size_t count_ = 0;
};

BuiltKernel products(const Op& any, const Signature& types, const Machine& machine) {
    const ops::JointMatMul op = ops::as_joint(any).value_or(ops::JointMatMul({}));
    const ParallelGemm gemm(NodeTerms(op, types, Unbound{&types}).all(), machine);
    const bool has_panels = std::ranges::any_of(types.inputs, [](const TensorType& type) { return bool(type.panels); });
    return {gemm.describe() + (has_panels ? "; the weight is stored in panels" : ""), gemm.workspace_floats(),
            [=](const Call& call) { gemm.run(NodeTerms(op, types, call).all(), call, call.workspace); }, gemm.cost(),
            gemm.is_native()};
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
    const kernels::Gemm planned = bare_problem(product, types, Unbound{&types});
    const ParallelGemm gemm({&planned, 1}, machine, each_alone);
    const auto run = [=](const Call& call) {
        const kernels::Gemm first = bare_problem(product, types, call);
        if (each_alone) {
            call.for_each(product.batch, [&](Index i, Index thread) {
                gemm.run_alone(member_of_batch(first, i), call.workspace + thread * gemm.workspace_floats());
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
    const std::optional<ops::JointMatMul> joint = ops::as_joint(op);
    const std::vector<Index> operands = op.product_operands();
    const Index place = std::ranges::find(operands, input) - operands.begin();
    const TensorType& type = types.inputs[input];
    if (!joint || place == std::ssize(operands) || place % 2 == 0 || type.dtype != DType::F32 ||
        type.shape.rank() != 2) {
        return {};
    }
    Signature row_major = types;
    row_major.inputs[input].panels = {};
    const bool packs = ParallelGemm(NodeTerms(*joint, row_major, Unbound{&types}).all(), machine).is_packed();
    const bool of_rows = op.products(types.inputs)[place / 2].transposes.b;
    return packs ? PanelLayout{machine.isa->kernels->gemm_tile_columns, of_rows} : PanelLayout{};
}

void add_matmul_builders(LoweringTable& table) {
    table.add(batched_matmul);
    table.add_family<ops::MatMul, ops::FusedMatMul, ops::JointMatMul>(products);
}

} // namespace vernier::cpu
