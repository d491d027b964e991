#include "engine/tools/checks/conformance.h"

#include "engine/backends/reference/backend.h"
#include "engine/compile/compile.h"
#include "engine/core/encoding.h"
#include "engine/core/error.h"
#include "engine/core/random.h"
#include "engine/passes/autodiff.h"
#include "engine/runtime/transfer.h"
#include "engine/tools/checks/node_check.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vernier {
namespace {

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
        inputs.push_back(
            builder.input(input_name(inputs.size()), {input.is_integer() ? DType::I32 : dtype, input.shape}));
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
    for (const ValueId id : graph.sources(Role::Input)) {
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
    if (const PlanPtr plan = try_compile(build(DType::F32, true), device, {.policy = policy}, result)) {
        Memory memory(device, {plan});
        Executable executable(plan, memory);
        poison_and_write(executable, memory, inputs_);
        check_each_node(executable, tolerance(), result);
    }
    return result;
}

} // namespace vernier
