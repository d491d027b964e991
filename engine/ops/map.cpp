#include "engine/ops/map.h"

#include "engine/ops/add.h"
#include "engine/ops/checks.h"
#include "engine/ops/einsum.h"
#include "engine/ops/matmul.h"

#include <algorithm>

namespace vernier::ops {
namespace {

bool broadcasts_to(const Shape& from, const Shape& to) {
    const Index missing = to.rank() - from.rank();
    for (Index axis = 0; missing >= 0 && axis < from.rank(); ++axis) {
        if (from[axis] != 1 && from[axis] != to[axis + missing]) {
            return false;
        }
    }
    return missing >= 0;
}

Index element_of(Index flat, const Shape& shape, const std::vector<Index>& strides) {
    Index element = 0;
    for (Index axis = shape.rank() - 1; axis >= 0; flat /= shape[axis--]) {
        element += flat % shape[axis] * strides[axis];
    }
    return element;
}

/// An einsum takes no ragged tensor.
Tensor sum_ragged_to(Tensor x, const Shape& to) {
    if (to == x.shape() || to.rank() == 1) {
        return to == x.shape() ? x : emit(SumRows{}, {x})[0];
    }
    Formula one;
    one.constant(1);
    return matmul(
        x, x.builder().apply(std::make_shared<const Map>(one, Shape{x.shape().columns(), 1}, x.type().dtype), {})[0]);
}

/// A step of a formula over `shape`, summed down to `to`. A sum can multiply as it goes, so a last product of the
/// inputs and constants is left to it, and is never stored.
Tensor summed_map(const Formula& formula, Index result, const Tensors& inputs, const Shape& shape, const Shape& to) {
    if (shape.is_ragged()) {
        return sum_ragged_to(map(inputs.back().builder(), formula, result, inputs, shape), to);
    }
    const Formula::Step& last = formula.steps()[result];
    Tensors factors;
    double scale = 1;
    bool is_product = last.code == Code::Multiply && to.elements() < shape.elements();
    for (Index i = 0; is_product && i < 2; ++i) {
        const Formula::Step& factor = formula.steps()[last.operands.at(i)];
        if (factor.code == Code::Constant) {
            scale *= factor.constant;
        } else if (factor.code == Code::Input && inputs[factor.operands[0]].type() == inputs.back().type()) {
            factors.push_back(inputs[factor.operands[0]]);
        } else {
            is_product = false;
        }
    }
    if (is_product && !factors.empty()) {
        return sum_to(factors, to, scale);
    }
    return sum_to({map(inputs.back().builder(), formula, result, inputs, shape)}, to);
}

} // namespace

std::string Map::attributes() const {
    return fmt::format("{} over {}", formula.text(), to_string(shape));
}

Types Map::infer(const Types& inputs) const {
    require(std::ssize(formula.steps()) <= most_steps && std::ssize(inputs) <= most_inputs, "the formula is too long");
    require_count(inputs, std::ranges::count(formula.steps(), Code::Input, &Formula::Step::code));
    const auto first_float = std::ranges::find_if(inputs, is_float, &TensorType::dtype);
    const DType result = first_float == inputs.end() ? dtype : first_float->dtype;
    for (const TensorType& input : inputs) {
        require(input.dtype == result || input.dtype == DType::I32, "the operands differ in dtype");
        require(broadcasts_to(input.shape, shape), "{} does not broadcast to {}", to_string(input), to_string(shape));
    }
    return {{result, shape}};
}

double Map::flops(const Signature& types) const {
    const auto computes = [](const Formula::Step& step) { return operand_count(step.code) > 0; };
    return static_cast<double>(std::ranges::count_if(formula.steps(), computes)) * elements(types.outputs[0]);
}

GradientList Map::gradient(const GradientRequest& request) const {
    const Index count = std::ssize(request.inputs);
    Index result = std::ssize(formula.steps()) - 1;
    Tensors operands = request.inputs;
    operands.push_back(request.incoming());
    // A ReLU's result says where it let values through. Without this, each input's gradient would work that out again.
    if (const Formula::Step& last = formula.steps().back();
        last.code == Code::Activate && last.activation == Activation::Relu) {
        operands.back() = emit(ActivateBackward(Activation::Relu), {request.outputs[0], request.incoming()})[0];
        result = last.operands[0];
    }
    Formula extended = formula;
    const Index seed = extended.input(count);
    const auto places = extended.differentiate(result, seed, count);

    GradientList gradients(count);
    for (Index i = 0; i < count; ++i) {
        if (const std::optional<Index>& place = places[i]; place && is_float(operands[i].type().dtype)) {
            gradients[i] = summed_map(extended, *place, operands, shape, operands[i].shape());
        }
    }
    return gradients;
}

std::vector<Overwrite> Map::overwrites(const Types& inputs) const {
    std::vector<Overwrite> all;
    // The last is the incoming gradient, if there is one, which is the likeliest to be needed no further.
    for (Index i = std::ssize(inputs) - 1; i >= 0; --i) {
        if (inputs[i].shape.elements() == shape.elements()) {
            all.push_back({0, i});
        }
    }
    return all;
}

void Map::reference(const ReferenceCall& call) const {
    const Shape& used = call.types.outputs[0].shape;
    std::vector<std::vector<Index>> strides;
    strides.reserve(call.inputs.size());
    for (const TensorType& input : call.types.inputs) {
        strides.push_back(broadcast_strides(input.shape, used));
    }
    std::vector<double> inputs(call.inputs.size());
    std::vector<double> values(formula.steps().size());
    for (Index flat = 0; flat < used.elements(); ++flat) {
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            inputs[i] = call.inputs[i][element_of(flat, used, strides[i])];
        }
        call.outputs[0][flat] = formula.evaluate(inputs, values);
    }
}

Tensor map(Builder& builder, const Formula& formula, Index result, const Tensors& inputs, const Shape& shape) {
    // An op may write over an operand only if it has it once.
    Formula merged;
    std::vector<Index> places;
    for (const Tensor& input : inputs) {
        places.push_back(merged.input(std::ranges::find(inputs, input.id(), &Tensor::id) - inputs.begin()));
    }
    std::vector<Index> numbers;
    const Formula needed = formula.pruned(result, numbers);
    std::ranges::transform(numbers, numbers.begin(), [&](Index number) { return places[number]; });
    const Index last = merged.include(needed, numbers);

    std::vector<Index> used;
    Formula kept = merged.pruned(last, used);
    Tensors operands;
    for (const Index number : used) {
        operands.push_back(inputs[number]);
    }
    if (kept.steps().back().code == Code::Input && operands[0].shape() == shape && is_float(operands[0].type().dtype)) {
        return operands[0];
    }
    return builder.apply(std::make_shared<const Map>(std::move(kept), shape), operands)[0];
}

std::optional<Formula> formula_of(const Op& op) {
    if (const auto* whole = dynamic_cast<const Map*>(&op)) {
        return whole->formula;
    }
    Formula formula;
    const Index x = formula.input(0);
    if (dynamic_cast<const Add*>(&op) != nullptr || dynamic_cast<const AddBias*>(&op) != nullptr) {
        formula.apply(Code::Add, x, formula.input(1));
    } else if (const auto* forward = dynamic_cast<const Activate*>(&op)) {
        formula.apply(Code::Activate, forward->kind, x);
    } else if (const auto* backward = dynamic_cast<const ActivateBackward*>(&op)) {
        const Index slope = formula.apply(Code::Slope, backward->kind, x);
        formula.apply(Code::Multiply, slope, formula.input(1));
    } else {
        return std::nullopt;
    }
    return formula;
}

std::vector<Index> broadcast_strides(const Shape& from, const Shape& to) {
    std::vector<Index> strides(to.rank());
    Index stride = 1;
    for (Index back = 1; back <= from.rank(); ++back) {
        strides[to.rank() - back] = from[from.rank() - back] == 1 ? 0 : stride;
        stride *= from[from.rank() - back];
    }
    return strides;
}

} // namespace vernier::ops
