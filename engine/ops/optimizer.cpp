#include "engine/ops/optimizer.h"

#include "engine/ops/checks.h"

#include <cmath>

namespace vernier::ops {
namespace {

using namespace optimizer_input;

/// Checks the four operands that every optimizer starts with, and `states` more of the weight's type.
Types check_operands(const Types& inputs, Index states) {
    const TensorType& weight = inputs[Weight];
    require_floats(weight);
    require_type(inputs[Gradient], weight, "the gradient");
    require_type(inputs[GradientScale], scalar(weight.dtype), "the gradient's scale");
    require_type(inputs[LearningRate], scalar(weight.dtype), "the learning rate");
    Types outputs{weight};
    for (Index i = 0; i < states; ++i) {
        require_type(inputs[LearningRate + 1 + i], weight, "the state");
        outputs.push_back(weight);
    }
    return outputs;
}

} // namespace

std::string AdamW::attributes() const {
    return fmt::format("betas={},{} epsilon={} weight_decay={}", options.beta1, options.beta2, options.epsilon,
                       options.weight_decay);
}

Types AdamW::infer(const Types& inputs) const {
    require_count(inputs, 7);
    require_type(inputs[StepNumber], scalar(DType::I32), "the step");
    return check_operands(inputs, 2);
}

double AdamW::flops(const Signature& types) const {
    return 15 * elements(types.inputs[Weight]);
}

std::vector<Overwrite> AdamW::overwrites(const Types& /*inputs*/) const {
    return {{0, Weight}, {1, Mean}, {2, Variance}};
}

void AdamW::reference(const ReferenceCall& call) const {
    const double rate = call.inputs[LearningRate][0];
    const double correction1 = 1 - std::pow(options.beta1, call.inputs[StepNumber][0]);
    const double correction2 = 1 - std::pow(options.beta2, call.inputs[StepNumber][0]);
    for (std::size_t i = 0; i < call.inputs[Weight].size(); ++i) {
        const double g = call.inputs[Gradient][i] * call.inputs[GradientScale][0];
        const double mean = options.beta1 * call.inputs[Mean][i] + (1 - options.beta1) * g;
        const double variance = options.beta2 * call.inputs[Variance][i] + (1 - options.beta2) * g * g;
        const double direction = mean / correction1 / (std::sqrt(variance / correction2) + options.epsilon);
        call.outputs[0][i] = call.inputs[Weight][i] * (1 - rate * options.weight_decay) - rate * direction;
        call.outputs[1][i] = mean;
        call.outputs[2][i] = variance;
    }
}

std::string Sgd::attributes() const {
    return fmt::format("momentum={}{} weight_decay={}", options.momentum, options.nesterov ? " nesterov" : "",
                       options.weight_decay);
}

Types Sgd::infer(const Types& inputs) const {
    const Index states = options.momentum > 0 ? 1 : 0;
    require_count(inputs, 4 + states);
    return check_operands(inputs, states);
}

double Sgd::flops(const Signature& types) const {
    return (options.momentum > 0 ? 7 : 5) * elements(types.inputs[Weight]);
}

std::vector<Overwrite> Sgd::overwrites(const Types& /*inputs*/) const {
    if (options.momentum > 0) {
        return {{0, Weight}, {1, Velocity}};
    }
    return {{0, Weight}};
}

void Sgd::reference(const ReferenceCall& call) const {
    for (std::size_t i = 0; i < call.inputs[Weight].size(); ++i) {
        double direction =
            call.inputs[Gradient][i] * call.inputs[GradientScale][0] + options.weight_decay * call.inputs[Weight][i];
        if (options.momentum > 0) {
            const double velocity = options.momentum * call.inputs[Velocity][i] + direction;
            call.outputs[1][i] = velocity;
            direction = options.nesterov ? direction + options.momentum * velocity : velocity;
        }
        call.outputs[0][i] = call.inputs[Weight][i] - call.inputs[LearningRate][0] * direction;
    }
}

} // namespace vernier::ops
