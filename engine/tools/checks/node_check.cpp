#include "engine/tools/checks/node_check.h"

#include "engine/backends/reference/backend.h"
#include "engine/compile/compile.h"
#include "engine/core/encoding.h"
#include "engine/core/rounding.h"
#include "engine/graph/builder.h"
#include "engine/runtime/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

using Values = std::vector<std::vector<double>>;

Values exact_outputs(const OpPtr& op, const Signature& types, Values inputs, Device& reference) {
    Builder builder;
    Tensors operands;
    for (Index i = 0; i < std::ssize(inputs); ++i) {
        const TensorType& type = types.inputs[i];
        operands.push_back(
            builder.input(std::to_string(i), {is_float(type.dtype) ? DType::F64 : type.dtype, type.shape}));
        round_operand(*op, types, i, inputs[i]);
    }
    for (const Tensor& output : builder.apply(op, operands)) {
        builder.output(fmt::format("output {}", index_of(output.id())), output);
    }
    const PlanPtr plan = compile(builder.finish(), reference.target());
    Memory memory(reference, {plan});
    Executable executable(plan, memory);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        write_doubles(executable, executable.find(std::to_string(i)), inputs[i]);
    }
    executable.run();
    Values outputs;
    for (const Output& output : plan->graph.outputs()) {
        outputs.push_back(read_doubles(executable, output.value));
    }
    return outputs;
}

/// Where a kernel rounds the terms of a sum, each by up to u of itself, the errors add like a random walk to about u of
/// the sum's size. Four times that covers the largest of some ten thousand sums. A gradient is e5m2 where inputs are
/// fp8.
double inner_tolerance(const Op& op, const Signature& types) {
    if (!op.rounds_inside()) {
        return 0;
    }
    double u = format_of(is_scaled(types.arithmetic.input) ? DType::E5M2 : types.arithmetic.input).unit_roundoff();
    for (const TensorType& input : types.inputs) {
        u = is_float(input.dtype) ? std::max(u, format_of(input.dtype).unit_roundoff()) : u;
    }
    return 4 * u;
}

/// A tensor core adds a few products at a time and truncates, so its errors have one sign and add up: one unit of
/// fp32's last place for every four terms, at worst. fp8 ones have been found to keep only 13 bits, with a proper fp32
/// sum after every 128 terms; each term then loses half a unit on average.
double tensor_core_tolerance(const Op& op, const Signature& types, const DeviceSpec& device) {
    if (op.product_operands().empty() || std::ranges::count(device.native_inputs, types.arithmetic.input) == 0) {
        return 0;
    }
    const Shape& shape = types.inputs[op.product_operands().front()].shape;
    const auto terms = static_cast<double>(std::max(shape.rows(), shape.columns()));
    return terms / 4 * 0x1p-23 + (is_scaled(types.arithmetic.input) ? std::min(terms, 128.0) * 0x1p-14 : 0);
}

/// `spacings` is how far storing may move a value: half of one, or a whole one if the rounding is stochastic.
void compare(const Value& value, std::span<const double> actual, std::span<const double> exact, double tolerance,
             double spacings, CaseResult& result) {
    const DType dtype = value.type.dtype;
    const double largest = largest_finite_magnitude(exact);
    const double scale = is_scaled(dtype) ? scale_for(dtype, largest) : 1;
    const double arithmetic = is_float(dtype) ? tolerance * largest : 0; // Each bit of an integer may count.
    for (std::size_t i = 0; i < exact.size(); ++i) {
        const double spacing =
            is_float(dtype) ? scale * format_of(dtype).spacing((std::abs(exact[i]) + arithmetic) / scale) : 0;
        // Storing is meant to use its allowance to the full, so only what lies beyond that counts as error.
        const double nearest_allowed =
            std::clamp(actual[i], exact[i] - spacings * spacing, exact[i] + spacings * spacing);
        result.record(actual[i], nearest_allowed, arithmetic, value.name);
    }
}

} // namespace

void check_each_node(Executable& executable, double fp32_tolerance, CaseResult& result) {
    const std::unique_ptr<Device> reference = reference::backend.open({});
    const Graph& graph = executable.plan().graph;
    for (Index step = 0; step < executable.steps(); ++step) {
        const Node& node = graph.nodes()[step];
        if (node.op->is_view()) {
            continue;
        }
        Values inputs;
        for (const ValueId id : node.inputs) {
            inputs.push_back(read_doubles(executable, id));
        }
        const Signature types = graph.signature(node);
        const Values exact = exact_outputs(node.op, types, std::move(inputs), *reference);
        const double tolerance = fp32_tolerance + inner_tolerance(*node.op, types) +
                                 tensor_core_tolerance(*node.op, types, executable.plan().device);
        executable.run_steps(step, step + 1);
        for (std::size_t i = 0; i < exact.size(); ++i) {
            compare(graph[node.outputs[i]], read_doubles(executable, node.outputs[i]), exact[i], tolerance,
                    node.op->updates_weight() ? 1 : 0.5, result);
        }
    }
}

} // namespace vernier
