// The steps that work element by element, on operands that broadcast.

#include "engine/nn/network/inference.h"
#include "engine/nn/network/lowering.h"
#include "engine/ops/add.h"
#include "engine/ops/dropout.h"
#include "engine/ops/layout.h"
#include "engine/ops/map.h"
#include "engine/ops/matmul.h"

#include <algorithm>

namespace vernier::network {
namespace {

using ops::Activation;
using ops::Code;

/// Each row broadcasts by itself.
void infer_broadcast(Inference& in) {
    for (const RowKind kind : all_rows) {
        std::vector<Dims> rows;
        rows.reserve(in.step().operands.size());
        for (Index i = 0; i < std::ssize(in.step().operands); ++i) {
            rows.push_back(in.operand(i).rows.at(kind));
        }
        in.solver().broadcast(in.result().rows.at(kind), rows);
    }
}

/// The operand, with axes of size 1 where its rows are shorter than the result's. NumPy's rule does the rest.
Tensor aligned(Lowering& out, Index operand) {
    const Shape shape = out.shape(operand);
    std::vector<Index> extents;
    auto next = shape.extents().begin();
    for (const RowKind kind : all_rows) {
        const Index own = std::ssize(out.form(operand).rows.at(kind));
        if (!extents.empty()) {
            extents.insert(extents.end(), out.form().rows.at(kind).size() - own, 1);
        }
        extents.insert(extents.end(), next, next + own);
        next += own;
    }
    return ops::reshape(out.operand(operand), Shape(extents));
}

bool is_product(Tensor x) {
    const Graph& graph = x.builder().graph();
    const std::optional<NodeId> producer = graph[x.id()].producer;
    return producer && dynamic_cast<const ops::MatMul*>(graph[*producer].op.get()) != nullptr;
}

/// As one of the ops that can be the epilogue of a product, if it is one.
std::optional<Tensor> plain_sum(const Tensors& terms, const Shape& shape) {
    if (terms.size() != 2 || terms[0].shape() != shape || shape.rank() == 0 ||
        !std::ranges::all_of(terms, [](Tensor term) { return is_float(term.type().dtype); })) {
        return std::nullopt;
    }
    if (terms[1].shape() == shape) {
        return ops::add(terms[0], terms[1]);
    }
    return terms[1].shape() == Shape{shape.columns()} && is_product(terms[0])
               ? std::optional(ops::add_bias(terms[0], terms[1]))
               : std::nullopt;
}

template <Code Function>
Lowered lower_function(Lowering& out) {
    ops::Formula formula;
    Tensors inputs;
    std::array<Index, 3> places{};
    for (Index i = 0; i < std::ssize(out.step().operands); ++i) {
        if (const double* number = std::get_if<double>(&out.lowered(i))) {
            if (Function == Code::Divide && i == 1 && *number == 0) {
                throw bad_input("it divides by 0 at a batch of {}; a batch norm needs two values of each channel",
                                out.options().batch);
            }
            places.at(i) = formula.constant(*number);
        } else {
            places.at(i) = formula.input(std::ssize(inputs));
            inputs.push_back(aligned(out, i));
        }
    }
    const Index result = formula.apply(Function, places[0], places[1], places[2]);
    if (inputs.empty()) {
        std::vector<double> values(formula.steps().size());
        return formula.evaluate({}, values);
    }
    const std::optional<Tensor> sum = Function == Code::Add ? plain_sum(inputs, out.shape()) : std::nullopt;
    return sum ? *sum : ops::map(out.builder(), formula, result, inputs, out.shape());
}

template <Code Function>
LayerKind function(std::string_view name) {
    return {name, {"a", ops::operand_count(Function)}, {}, infer_broadcast, lower_function<Function>};
}

/// For ops that take rows and columns, which a scalar lacks.
Tensor with_an_axis(Tensor x) {
    return x.shape().rank() > 0 ? x : ops::reshape(x, {1});
}

template <Activation Kind>
LayerKind activation(std::string_view name) {
    return {name, {"f"}, {}, infer_broadcast, [](Lowering& out) -> Lowered {
                return ops::reshape(ops::activate(with_an_axis(out.operand(0)), Kind), out.shape());
            }};
}

Lowered lower_dropout(Lowering& out) {
    const double rate = out.options().dropout.value_or(out.step().number("rate"));
    if (out.options().purpose != Purpose::Train || rate == 0) {
        return out.lowered(0);
    }
    const Tensor key = out.fed(port::random_key, ops::random_key_type(), Meaning::Control);
    return ops::reshape(ops::dropout(with_an_axis(out.operand(0)), key, {rate, out.next_dropout_site()}), out.shape());
}

void infer_alike(Inference& in) {
    in.follow("... | ... -> ... ; ... | ... -> ... => ... | ... -> ...");
}

} // namespace

std::vector<LayerKind> pointwise_layer_kinds() {
    return {
        function<Code::Exp>("exp"),
        function<Code::Log>("log"),
        function<Code::Sqrt>("sqrt"),
        function<Code::Tanh>("tanh"),
        function<Code::Sigmoid>("sigmoid"),
        function<Code::Detach>("detach"),
        function<Code::Add>("add"),
        function<Code::Subtract>("subtract"),
        function<Code::Multiply>("multiply"),
        function<Code::Divide>("divide"),
        function<Code::Greater>("greater"),
        function<Code::Equal>("equal"),
        function<Code::Select>("where"),
        activation<Activation::Relu>("relu"),
        activation<Activation::Silu>("silu"),
        activation<Activation::GeluErf>("gelu"),
        {"dropout", {"f"}, {{"rate", Attribute::Kind::Number, 0, 0.999}}, infer_broadcast, lower_dropout},
        {"like", {"fa"}, {}, infer_alike, [](Lowering& out) { return out.lowered(0); }},
        {"when_training",
         {"ff"},
         {},
         infer_alike,
         [](Lowering& out) { return out.lowered(out.options().purpose == Purpose::Train ? 0 : 1); }},
    };
}

} // namespace vernier::network
