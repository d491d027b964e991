#include "engine/ops/activation.h"

#include "engine/ops/checks.h"

#include <array>
#include <cmath>
#include <numbers>

namespace vernier::ops {
namespace {

/// Each activation is x times a weight between 0 and 1.
ValueAndSlope weight_at(Activation kind, double x) {
    using std::numbers::pi;
    switch (kind) {
    case Activation::Relu:
        return {x > 0 ? 1.0 : 0.0, 0};
    case Activation::Silu: {
        const double sigmoid = 1 / (1 + std::exp(-x));
        return {sigmoid, sigmoid * (1 - sigmoid)};
    }
    case Activation::GeluTanh: {
        const double c = std::sqrt(2 / pi);
        const double t = std::tanh(c * (x + 0.044715 * x * x * x));
        return {(1 + t) / 2, (1 - t * t) / 2 * c * (1 + 3 * 0.044715 * x * x)};
    }
    case Activation::GeluErf:
        return {std::erfc(-x / std::numbers::sqrt2) / 2, std::exp(-x * x / 2) / std::sqrt(2 * pi)};
    }
    internal_fault("unknown activation");
}

} // namespace

ValueAndSlope activation_at(Activation kind, double x) {
    const ValueAndSlope weight = weight_at(kind, x);
    return {x * weight.value, weight.value + x * weight.slope};
}

std::string_view name_of(Activation kind) {
    constexpr std::array names{"relu", "silu", "gelu_tanh", "gelu_erf"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string Activate::attributes() const {
    return std::string(name_of(kind));
}

Types Activate::infer(const Types& inputs) const {
    return {require_alike(inputs, 1)};
}

GradientList Activate::gradient(const GradientRequest& request) const {
    return {emit(ActivateBackward(kind), {request.inputs[0], request.incoming()})[0]};
}

std::vector<Overwrite> Activate::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}};
}

void Activate::reference(const ReferenceCall& call) const {
    for (std::size_t i = 0; i < call.outputs[0].size(); ++i) {
        call.outputs[0][i] = activation_at(kind, call.inputs[0][i]).value;
    }
}

std::string ActivateBackward::attributes() const {
    return std::string(name_of(kind));
}

Types ActivateBackward::infer(const Types& inputs) const {
    return {require_alike(inputs, 2)};
}

std::vector<Overwrite> ActivateBackward::overwrites(const Types& /*inputs*/) const {
    return {{0, 1}, {0, 0}};
}

void ActivateBackward::reference(const ReferenceCall& call) const {
    for (std::size_t i = 0; i < call.outputs[0].size(); ++i) {
        call.outputs[0][i] = activation_at(kind, call.inputs[0][i]).slope * call.inputs[1][i];
    }
}

std::string Gate::attributes() const {
    return std::string(name_of(kind));
}

Types Gate::infer(const Types& inputs) const {
    return {require_alike(inputs, 2)};
}

GradientList Gate::gradient(const GradientRequest& request) const {
    const Tensors gradients = emit(GateBackward(kind), {request.inputs[0], request.inputs[1], request.incoming()});
    return {gradients[0], gradients[1]};
}

std::vector<Overwrite> Gate::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}, {0, 1}};
}

void Gate::reference(const ReferenceCall& call) const {
    for (std::size_t i = 0; i < call.outputs[0].size(); ++i) {
        call.outputs[0][i] = activation_at(kind, call.inputs[0][i]).value * call.inputs[1][i];
    }
}

std::string GateBackward::attributes() const {
    return std::string(name_of(kind));
}

Types GateBackward::infer(const Types& inputs) const {
    const TensorType type = require_alike(inputs, 3);
    return {type, type};
}

std::vector<Overwrite> GateBackward::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}, {1, 1}};
}

void GateBackward::reference(const ReferenceCall& call) const {
    for (std::size_t i = 0; i < call.outputs[0].size(); ++i) {
        const double dy = call.inputs[2][i];
        call.outputs[0][i] = dy * activation_at(kind, call.inputs[0][i]).slope * call.inputs[1][i];
        call.outputs[1][i] = dy * activation_at(kind, call.inputs[0][i]).value;
    }
}

Tensor activate(Tensor x, Activation kind) {
    return emit(Activate(kind), {x})[0];
}

Tensor gate(Tensor gate, Tensor up, Activation kind) {
    return emit(Gate(kind), {gate, up})[0];
}

} // namespace vernier::ops
