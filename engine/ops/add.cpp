#include "engine/ops/add.h"

#include "engine/ops/checks.h"

namespace vernier::ops {

Types Add::infer(const Types& inputs) const {
    return {require_alike(inputs, 2)};
}

GradientList Add::gradient(const GradientRequest& request) const {
    return {request.incoming(), request.incoming()};
}

std::vector<Overwrite> Add::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}, {0, 1}};
}

void Add::reference(const ReferenceCall& call) const {
    for (std::size_t i = 0; i < call.outputs[0].size(); ++i) {
        call.outputs[0][i] = call.inputs[0][i] + call.inputs[1][i];
    }
}

Types AddBias::infer(const Types& inputs) const {
    require_count(inputs, 2);
    require_floats(inputs[0]);
    require_type(inputs[1], row_of(inputs[0]), "the bias");
    return {inputs[0]};
}

GradientList AddBias::gradient(const GradientRequest& request) const {
    return {request.incoming(), emit(SumRows{}, {request.incoming()})[0]};
}

std::vector<Overwrite> AddBias::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}};
}

void AddBias::reference(const ReferenceCall& call) const {
    const auto bias = call.inputs[1];
    for (std::size_t i = 0; i < call.outputs[0].size(); ++i) {
        call.outputs[0][i] = call.inputs[0][i] + bias[i % bias.size()];
    }
}

Types SumRows::infer(const Types& inputs) const {
    require_count(inputs, 1);
    require_floats(inputs[0]);
    return {row_of(inputs[0])};
}

double SumRows::flops(const Signature& types) const {
    return elements(types.inputs[0]);
}

void SumRows::reference(const ReferenceCall& call) const {
    const auto sums = call.outputs[0];
    for (std::size_t i = 0; i < call.inputs[0].size(); ++i) {
        sums[i % sums.size()] += call.inputs[0][i];
    }
}

Tensor add(Tensor a, Tensor b) {
    return emit(Add{}, {a, b})[0];
}

Tensor add_bias(Tensor x, Tensor bias) {
    return emit(AddBias{}, {x, bias})[0];
}

} // namespace vernier::ops
