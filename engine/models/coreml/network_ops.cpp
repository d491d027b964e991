// The ops that only networks use, in Core ML's.

#include "engine/models/coreml/writer.h"
#include "engine/ops/convolution.h"
#include "engine/ops/map.h"
#include "engine/ops/matmul.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vernier::coreml {
namespace {

using ops::Code;

/// Core ML's images have their channels before their pixels.
const std::vector<Index> channels_first{0, 3, 1, 2};
const std::vector<Index> channels_last{0, 2, 3, 1};

Vars batched_matmul(const ops::BatchedMatMul& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    return {out.matmul(in[0], in[1], op.transposes)};
}

Operands windows_of(Program& program, const ops::Window& down, const ops::Window& across) {
    const auto after = [](const ops::Window& window) { return window.padded() - window.input - window.padding; };
    return {{"strides", program.integers({down.stride, across.stride})},
            {"pad_type", program.text("custom")},
            {"pad", program.integers({down.padding, after(down), across.padding, after(across)})}};
}

Vars convolution(const ops::Convolution& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    Program& program = out.program();
    const auto& [batch, channels, filters, down, across] = op.size;
    Operands operands = windows_of(program, down, across);
    operands.insert({{"x", out.transpose(in[0], channels_first)},
                     {"weight", out.transpose(in[1], channels_first)},
                     {"dilations", program.integers({down.dilation, across.dilation})},
                     {"groups", program.integer(1)}});
    return {out.transpose(program.apply("conv", operands, out.real(), {batch, filters, down.output, across.output}),
                          channels_last)};
}

/// If this axis of the operand is read in windows of adjacent taps, one for each place along that of the result.
std::optional<ops::Window> window_along(const ops::LoopNest& nest, Index axis) {
    const ops::AxisIndex& read = nest.inputs[0][axis];
    if (read.terms.size() != 2 || read.terms[0].loop != nest.output[axis].terms.at(0).loop ||
        read.terms[1].times != 1 || read.offset > 0) {
        return std::nullopt;
    }
    return ops::Window{read.extent, nest.output[axis].extent, nest.loops[read.terms[1].loop], read.terms[0].times, 1,
                       -read.offset};
}

std::optional<Var> pooled(const ops::Einsum& op, Writer& out, const Var& x) {
    const ops::LoopNest& nest = op.nest;
    if (x.shape.rank() != 4 || nest.output.size() != 4 || nest.loops.size() != 6 ||
        nest.inputs[0][0] != nest.output[0] || nest.inputs[0][3] != nest.output[3]) {
        return std::nullopt;
    }
    const std::optional<ops::Window> down = window_along(nest, 1);
    const std::optional<ops::Window> across = window_along(nest, 2);
    if (!down || !across) {
        return std::nullopt;
    }
    Program& program = out.program();
    const bool is_max = op.reduction == ops::Reduction::Max;
    Operands operands = windows_of(program, *down, *across);
    operands.insert({{"x", out.transpose(x, channels_first)},
                     {"kernel_sizes", program.integers({down->taps, across->taps})},
                     {"ceil_mode", program.boolean(false)}});
    if (!is_max) {
        operands.emplace("exclude_padding_from_average", program.boolean(false));
    }
    const Var result = program.apply(is_max ? "max_pool" : "avg_pool", operands, out.real(),
                                     {x.shape[0], x.shape[3], down->output, across->output});
    return out.times(out.transpose(result, channels_last),
                     is_max ? 1 : op.scale * static_cast<double>(down->taps * across->taps));
}

/// If each axis of the operand is a loop of its own.
std::optional<Var> permuted_and_reduced(const ops::Einsum& op, Writer& out, Var x) {
    const ops::Access& read = op.nest.inputs[0];
    const auto is_own_loop = [&](const ops::AxisIndex& axis) {
        return axis.is_plain(op.nest.loops) && std::ranges::count(read, axis) == 1;
    };
    if (!std::ranges::all_of(read, is_own_loop)) {
        return std::nullopt;
    }
    std::vector<Index> order;
    for (const ops::AxisIndex& axis : op.nest.output) {
        order.push_back(std::ranges::find(read, axis) - read.begin());
    }
    std::vector<Index> reduced(read.size());
    std::iota(reduced.begin(), reduced.end(), 0);
    std::erase_if(reduced, [&](Index axis) { return std::ranges::count(order, axis) > 0; });
    order.insert(order.end(), reduced.begin(), reduced.end());

    const Shape shape = ops::shape_of(op.nest.output);
    const bool is_max = op.reduction == ops::Reduction::Max;
    // A mean cannot overflow fp16 on its way, as a sum that is then scaled can.
    const bool is_mean = !is_max && op.scale != 1;
    const Index terms = x.shape.elements() / shape.elements();
    if (!reduced.empty()) {
        x = out.reduce(is_max ? "reduce_max" : is_mean ? "reduce_mean" : "reduce_sum", x, reduced);
    }
    return out.times(out.reshape(out.transpose(x, order), shape), is_mean ? op.scale * static_cast<double>(terms) : 1);
}

Vars einsum(const ops::Einsum& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    if (in.size() == 1) {
        if (const std::optional<Var> result = permuted_and_reduced(op, out, in[0])) {
            return {*result};
        }
        if (const std::optional<Var> result = pooled(op, out, in[0])) {
            return {*result};
        }
    }
    throw unmet("of einsums that are no product, it takes those that permute, reduce or pool one operand");
}

/// Core ML infers the result's shape from the two choices alone, so they must be as large as the condition.
Var selected(Writer& out, const Var& condition, Var then, const Var& otherwise) {
    Program& program = out.program();
    const Shape choices = broadcast(then.shape, otherwise.shape);
    const Shape shape = broadcast(condition.shape, choices);
    if (shape != choices) {
        const Operands zeros{{"shape", program.integers(shape.extents())}, {"value", out.number(0)}};
        then = out.binary("add", program.apply("fill", zeros, out.real(), shape), then);
    }
    return program.apply("select", {{"cond", program.cast(condition, Type::Bool)}, {"a", then}, {"b", otherwise}},
                         out.real(), shape);
}

Var formula_step(Writer& out, const ops::Formula::Step& step, const Vars& in, const Vars& earlier) {
    static const std::map<Code, std::string> names{
        {Code::Exp, "exp"},         {Code::Sqrt, "sqrt"},       {Code::Tanh, "tanh"},    {Code::Sigmoid, "sigmoid"},
        {Code::Detach, "identity"}, {Code::Add, "add"},         {Code::Subtract, "sub"}, {Code::Multiply, "mul"},
        {Code::Divide, "real_div"}, {Code::Greater, "greater"}, {Code::Equal, "equal"}};
    Program& program = out.program();
    const auto operand = [&](Index i) { return earlier[step.operands.at(i)]; };
    switch (step.code) {
    case Code::Input:
        return program.cast(in[step.operands[0]], out.real());
    case Code::Constant:
        return out.number(step.constant);
    case Code::Log:
        return out.unary("log", operand(0), {{"epsilon", out.number(0)}});
    case Code::Activate:
        return out.activation(step.activation, operand(0));
    case Code::Select:
        return selected(out, operand(0), operand(1), operand(2));
    default:
        return ops::operand_count(step.code) == 1
                   ? out.unary(names.at(step.code), operand(0))
                   : program.cast(out.binary(names.at(step.code), operand(0), operand(1)), out.real());
    }
}

/// fp16 tells whole numbers apart only up to 2,048, and has no number above 65,504.
bool exceeds_fp16(const ops::Formula& formula, const Vars& in) {
    constexpr double largest = 65504;
    const auto is_too_large = [](const ops::Formula::Step& step) { return std::abs(step.constant) > largest; };
    return std::ranges::count(in, Type::I32, &Var::type) > 0 || std::ranges::any_of(formula.steps(), is_too_large);
}

Vars map(const ops::Map& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    Writer arithmetic(out.program(), exceeds_fp16(op.formula, in) ? Type::F32 : out.real());
    Vars values;
    for (const ops::Formula::Step& step : op.formula.steps()) {
        values.push_back(formula_step(arithmetic, step, in, values));
    }
    return {out.reshape(out.program().cast(values.back(), out.real()), op.shape)};
}

} // namespace

void add_network_ops(LoweringTable& table) {
    table.add(batched_matmul);
    table.add(convolution);
    table.add(einsum);
    table.add(map);
}

} // namespace vernier::coreml
