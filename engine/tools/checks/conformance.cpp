#include "engine/tools/checks/conformance.h"

#include "engine/backends/reference/backend.h"
#include "engine/compile/compile.h"
#include "engine/core/encoding.h"
#include "engine/core/error.h"
#include "engine/core/random.h"
#include "engine/core/rounding.h"
#include "engine/graph/builder.h"
#include "engine/passes/autodiff.h"
#include "engine/runtime/executable.h"
#include "engine/runtime/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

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
/// fp8. A run of 256 integers has a norm of 46,000, so rounding each operand's errs by 2^-13.3 of their mean size.
double inner_tolerance(const Op& op, const Signature& types) {
    const bool in_integers = types.may_use_integers() && !op.product_operands().empty();
    if (!op.rounds_inside() && !in_integers) {
        return 0;
    }
    double u = format_of(is_scaled(types.arithmetic.input) ? DType::E5M2 : types.arithmetic.input).unit_roundoff();
    for (const TensorType& input : types.inputs) {
        u = is_float(input.dtype) ? std::max(u, format_of(input.dtype).unit_roundoff()) : u;
    }
    return 4 * std::max(u, in_integers ? 0x1p-12 : 0);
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

/// Runs an executable, whose inputs are written, a step at a time. Each step's outputs are compared with what the op
/// gives in fp64 from the inputs that the step really had, so no rounding of an earlier step needs an allowance.
/// `fp32_tolerance` is that of the arithmetic, relative to an output's largest value.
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

using Kind = ops::CaseInput::Kind;

std::string input_name(std::size_t i) {
    return fmt::format("input {}", i);
}

std::string gradient_name(const std::string& input) {
    return "gradient of " + input;
}

std::string weight_name(const std::string& output) {
    return "weight of " + output;
}

/// Each record has the length that was drawn for its first token, unless its row ends first.
void count_through_records(std::vector<double>& values, Index columns) {
    double position = 0;
    double length = 0;
    for (Index i = 0; i < std::ssize(values); ++i) {
        if (i % columns == 0 || position >= length) {
            position = 0;
            length = values[i];
        }
        values[i] = position++;
    }
}

/// Rounded to fp32, so that every backend starts from the same numbers.
std::vector<double> draw(const ops::CaseInput& input, RandomKey key) {
    if (!input.given.empty()) {
        return input.given;
    }
    std::vector<double> values(input.shape.elements());
    for (Index i = 0; i < std::ssize(values); ++i) {
        const double value = input.low + (input.high - input.low) * key.uniform(i);
        values[i] = input.is_integer() ? std::floor(value) : static_cast<float>(value);
    }
    if (input.kind == Kind::Positions) {
        count_through_records(values, input.shape.columns());
    }
    return values;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// All ones is a NaN in every float type, so reading what was never written shows.
void poison_and_write(Executable& executable, const Memory& memory,
                      const std::map<std::string, std::vector<double>>& inputs) {
    memory.stream().fill(memory.view(Arena::Activations), std::byte{0xFF});
    for (const auto& [name, values] : inputs) {
        write_doubles(executable, executable.find(name), values);
    }
}

/// Null, with the reason in the result, if the device cannot run the graph.
PlanPtr try_compile(Graph graph, const Device& device, const CompileOptions& options, CaseResult& result) {
    try {
        PlanPtr plan = compile(std::move(graph), device.target(), options);
        for (const Node& node : plan->graph.nodes()) {
            result.ops.emplace_back(node.op->name());
        }
        return plan;
    } catch (const Error& refusal) {
        result = {CaseResult::Verdict::Unsupported, refusal.what()};
        return nullptr;
    }
}

} // namespace

CaseOracle::CaseOracle(ops::Case checked) : case_(std::move(checked)) {
    const std::unique_ptr<Device> reference = reference::backend.open({});
    const Graph graph = build(DType::F64, true);
    draw_inputs(graph);
    expected_ = run(compile(graph, reference->target()), *reference, inputs_);
    measure_slopes(*reference);
}

Graph CaseOracle::build(DType dtype, bool with_gradients) const {
    Builder builder;
    Tensors inputs;
    Tensors variables;
    for (const ops::CaseInput& input : case_.inputs) {
        const TensorType type{input.is_integer() ? DType::I32 : dtype, input.shape};
        const std::string name = input_name(inputs.size());
        inputs.push_back(input.blocks ? builder.parameter(name, type) : builder.input(name, type));
        if (input.kind == Kind::Variable && with_gradients) {
            variables.push_back(inputs.back());
        }
    }
    std::vector<Seed> seeds;
    for (const Tensor& output : case_.build(inputs)) {
        const std::string name = fmt::format("output {}", seeds.size());
        builder.output(name, output);
        seeds.push_back({output, builder.input(weight_name(name), output.type())});
    }
    const GradientList gradients = differentiate(builder, seeds, variables);
    for (std::size_t i = 0; i < variables.size(); ++i) {
        const std::optional<Tensor>& gradient = gradients[i];
        if (!gradient) {
            internal_fault("a case has a variable that its outputs do not depend on");
        }
        builder.output(gradient_name(builder.graph()[variables[i].id()].name), *gradient);
    }
    return builder.finish();
}

void CaseOracle::draw_inputs(const Graph& graph) {
    const RandomKey key = RandomKey(0).child(case_.name);
    for (const ValueId id : graph.value_ids()) {
        if (graph[id].producer) {
            continue;
        }
        const bool is_weight = index_of(id) >= std::ssize(case_.inputs);
        const ops::CaseInput input =
            is_weight ? ops::CaseInput{Kind::Constant, graph[id].type.shape, -0.5, 1} : case_.inputs[index_of(id)];
        inputs_[graph[id].name] = draw(input, key.child(graph[id].name));
    }
}

CaseOracle::Values CaseOracle::run(const PlanPtr& plan, Device& device, const Values& inputs) {
    Memory memory(device, {plan});
    Executable executable(plan, memory);
    poison_and_write(executable, memory, inputs);
    executable.run();
    Values outputs;
    for (const Output& output : plan->graph.outputs()) {
        outputs[output.name] = read_doubles(executable, output.value);
    }
    return outputs;
}

double CaseOracle::objective(const Values& outputs) const {
    double sum = 0;
    for (const auto& [name, values] : outputs) {
        sum += dot(values, inputs_.at(weight_name(name)));
    }
    return sum;
}

void CaseOracle::measure_slopes(Device& reference) {
    // A central difference errs by about h^2 + 2^-53 / h, which is 1e-10 here: nothing beside fp32's rounding.
    constexpr double h = 1e-5;
    const PlanPtr forward = compile(build(DType::F64, false), reference.target());
    for (std::size_t i = 0; i < case_.inputs.size(); ++i) {
        if (case_.inputs[i].kind != Kind::Variable) {
            continue;
        }
        const std::string name = input_name(i);
        const std::vector<double> direction = draw({Kind::Constant, case_.inputs[i].shape, -1, 1}, RandomKey(i));
        const auto objective_at = [&](double step) {
            Values moved = inputs_;
            std::ranges::transform(moved[name], direction, moved[name].begin(),
                                   [=](double x, double d) { return x + step * d; });
            return objective(run(forward, reference, moved));
        };
        slopes_.push_back({gradient_name(name), direction, (objective_at(h) - objective_at(-h)) / (2 * h)});
    }
}

/// Relative to a tensor's largest value, in units of fp32's rounding u = 2^-24. Rounding errors in a sum of n terms
/// add like a random walk, to below sqrt(n) u, and a gradient is at most four such sums deep. Another 32 u covers the
/// elementary functions: an exponent of up to 16 magnifies its own rounding by as much, and e^x itself adds 4 u.
double CaseOracle::tolerance() const {
    Index longest_sum = 1;
    for (const ops::CaseInput& input : case_.inputs) {
        longest_sum = std::max({longest_sum, input.shape.rows(), input.shape.columns()});
    }
    return 0x1p-24 * (4 * std::sqrt(static_cast<double>(longest_sum)) + 32);
}

CaseResult CaseOracle::check(Device& device) const {
    CaseResult result;
    const PlanPtr plan = try_compile(build(DType::F32, true), device, {}, result);
    if (!plan) {
        return result;
    }
    const Values actual = run(plan, device, inputs_);
    for (const auto& [name, expected] : expected_) {
        const double allowed = tolerance() * largest_finite_magnitude(expected);
        const std::vector<double>& values = actual.at(name);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            result.record(values[i], expected[i], allowed, name);
        }
    }
    for (const Slope& slope : slopes_) {
        // The elements' errors are independent of the direction, so they too add like a random walk.
        const double allowed = tolerance() * largest_finite_magnitude(expected_.at(slope.gradient)) *
                               std::sqrt(dot(slope.direction, slope.direction));
        result.record(dot(actual.at(slope.gradient), slope.direction), slope.value, allowed,
                      "against finite differences, the " + slope.gradient);
    }
    return result;
}

CaseResult CaseOracle::check(Device& device, const Policy& policy) const {
    CaseResult result;
    CompileOptions options{.policy = policy};
    for (std::size_t i = 0; i < case_.inputs.size(); ++i) {
        if (const ops::CaseInput& input = case_.inputs[i]; input.blocks) {
            options.frozen[input_name(i)] = {input.blocks, input.shape.columns()};
        }
    }
    if (const PlanPtr plan = try_compile(build(DType::F32, true), device, options, result)) {
        Memory memory(device, {plan});
        Executable executable(plan, memory);
        poison_and_write(executable, memory, inputs_);
        check_each_node(executable, tolerance(), result);
    }
    return result;
}

} // namespace vernier
