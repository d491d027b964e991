// The conformance cases of the ops that only networks or several ranks use.

#include "engine/ops/case_table.h"
#include "engine/ops/collective.h"
#include "engine/ops/contraction.h"
#include "engine/ops/convolution.h"
#include "engine/ops/map.h"

namespace vernier::ops {
namespace {

using Loops = std::vector<Index>;

LoopNest plain_nest(const Loops& loops, const std::vector<Loops>& inputs, const Loops& output) {
    LoopNest nest{loops, {}, plain_access(loops, output)};
    for (const Loops& input : inputs) {
        nest.inputs.push_back(plain_access(loops, input));
    }
    return nest;
}

void nest_row(Cases& cases, std::string_view note, const LoopNest& nest, Reduction reduction = Reduction::Sum,
              double scale = 1) {
    std::vector<CaseInput> inputs;
    inputs.reserve(nest.inputs.size());
    for (const Access& input : nest.inputs) {
        inputs.push_back(variable(shape_of(input)));
    }
    row(cases, fmt::format("einsum ({})", note), inputs, [=](In x) { return contract(nest, x, reduction, scale); });
}

void einsum_cases(Cases& cases) {
    nest_row(cases, "permutes", plain_nest({3, 37, 5, 19}, {{0, 1, 2, 3}}, {0, 2, 1, 3}));
    nest_row(cases, "transposes", plain_nest({67, 45}, {{0, 1}}, {1, 0}));
    nest_row(cases, "means of columns", plain_nest({3, 37, 41, 19}, {{0, 1, 2, 3}}, {3}), Reduction::Sum, 0.1);
    nest_row(cases, "sum of all", plain_nest({3, 5, 41}, {{0, 1, 2}}, {}));
    nest_row(cases, "maxima of rows", plain_nest({7, 45}, {{0, 1}}, {0}), Reduction::Max);
    nest_row(cases, "dot products", plain_nest({7, 45}, {{0, 1}, {0, 1}}, {0}));
    nest_row(cases, "an outer product", plain_nest({7, 21}, {{0}, {1}}, {0, 1}));
    nest_row(cases, "a diagonal", plain_nest({7, 21}, {{0, 0, 1}}, {0, 1}));
    nest_row(cases, "a slice", {{5, 7}, {{{5, {{0}}}, {19, {{1, 2}}, 3}}}, plain_access({5, 7}, {0, 1})});

    // Batch, down, across, channels, and two taps.
    const Loops loops{2, 5, 4, 19, 3, 2};
    const Access image{{2, {{0}}}, {9, {{1, 2}, {4}}, -1}, {7, {{2}, {5, 2}}}, {19, {{3}}}};
    const Access result = plain_access(loops, {0, 1, 2, 3});
    nest_row(cases, "padded pooling", {loops, {image}, result}, Reduction::Max);
    nest_row(cases, "depthwise", {loops, {image, plain_access(loops, {4, 5, 3})}, result});
}

void convolution_cases(Cases& cases) {
    const auto add = [&](std::string_view note, const ConvolutionSize& size) {
        op_row(cases, note, Convolution(size), {variable(size.image()), variable(size.kernel())});
    };
    add("padded", {18, 3, 7, {5, 5, 3, 1, 1, 1}, {6, 6, 3, 1, 1, 1}});
    add("strided and dilated", {2, 17, 70, {8, 3, 3, 2, 1, 0}, {7, 4, 2, 2, 2, 1}});
}

void map_cases(Cases& cases) {
    const auto add = [&](std::string_view note, std::vector<CaseInput> inputs, Index (*write)(Formula&)) {
        Formula formula;
        const Index result = write(formula);
        row(cases, fmt::format("map ({})", note), std::move(inputs),
            [=](In x) { return map(x[0].builder(), formula, result, x, x[0].shape()); });
    };
    add("broadcasts", {variable({3, 101, 131}), variable({131}), variable({3, 1, 1}, 1, 2), variable({101, 1})},
        [](Formula& f) {
            const Index product = f.apply(Code::Multiply, f.input(0), f.input(1));
            const Index quotient = f.apply(Code::Divide, product, f.input(2));
            return f.apply(Code::Activate, Activation::Silu, f.apply(Code::Subtract, quotient, f.input(3)));
        });
    add("functions", {variable({7, 45}, 0.5, 2)}, [](Formula& f) {
        const Index x = f.input(0);
        Index sum = f.constant(0.5);
        for (const Code code : {Code::Exp, Code::Log, Code::Sqrt, Code::Tanh, Code::Sigmoid}) {
            sum = f.apply(Code::Add, sum, f.apply(code, x));
        }
        return sum;
    });
    add("choices", {variable({7, 45}), variable({45}), integers({7, 1}, 0, 3), constant({})}, [](Formula& f) {
        const Index x = f.input(0);
        const Index y = f.input(1);
        const Index larger = f.apply(Code::Select, f.apply(Code::Greater, x, y), x, y);
        const Index is_one = f.apply(Code::Equal, f.input(2), f.constant(1));
        return f.apply(Code::Select, is_one, f.apply(Code::Detach, f.input(3)), larger);
    });
}

} // namespace

void network_cases(Cases& cases) {
    einsum_cases(cases);
    convolution_cases(cases);
    map_cases(cases);
    using enum Collective::Kind;
    for (const Collective::Kind kind : {AllReduce, AwaitAllReduce, Broadcast}) {
        op_row(cases, "on one rank", Collective(kind), {constant({7, 45}), constant({3})});
    }
}

} // namespace vernier::ops
