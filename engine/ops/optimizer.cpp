#include "engine/ops/optimizer.h"

#include "engine/core/rounding.h"
#include "engine/ops/checks.h"
#include "engine/ops/dropout.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace vernier::ops {
namespace {

using namespace optimizer_input;

/// Checks the four operands that every optimizer starts with, `states` more of the weight's type, and the key.
Types check_operands(const Types& inputs, Index count, Index states, const Storing& storing) {
    require_count(inputs, count + (storing.dither_site ? 1 : 0));
    if (storing.dither_site) {
        require_type(inputs.back(), random_key_type(), "the random key");
    }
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
    if (storing.low_precision_copy) {
        outputs.push_back(weight);
    }
    return outputs;
}

std::string describe(const Storing& storing) {
    return std::string(storing.low_precision_copy ? " twin" : "") +
           (storing.dither_site ? fmt::format(" stochastic site={}", *storing.dither_site) : "");
}

/// What follows every optimizer's arithmetic: the skip, the low-precision copy and the rounding.
void finish(const ReferenceCall& call, Index states, const Storing& storing) {
    for (Index i = 0; i <= states && std::isnan(call.inputs[GradientScale][0]); ++i) {
        std::ranges::copy(call.inputs[i == 0 ? Index{Weight} : LearningRate + i], call.outputs[i].begin());
    }
    if (storing.low_precision_copy) {
        std::ranges::copy(call.outputs[0], call.outputs.back().begin());
    }
    if (!storing.dither_site) {
        return;
    }
    // The weight and each state take their 16 bits from different places in one word.
    constexpr std::array shifts{16U, 0U, 8U};
    const RandomKey key =
        storing.key(static_cast<std::int32_t>(call.inputs.back()[0]), static_cast<std::int32_t>(call.inputs.back()[1]));
    for (Index output = 0; output <= states; ++output) {
        const DType dtype = call.types.outputs[output].dtype;
        for (Index i = 0; size_of(dtype) == 2 && i < std::ssize(call.outputs[output]); ++i) {
            call.outputs[output][i] =
                round_stochastically(dtype, call.outputs[output][i], key.word(i) >> shifts.at(output));
        }
    }
}

} // namespace

RandomKey Storing::key(std::int32_t low, std::int32_t high) const {
    return DropoutSite{.id = label()}.key(low, high);
}

std::string AdamW::attributes() const {
    return fmt::format("betas={},{} epsilon={} weight_decay={}{}", options.beta1, options.beta2, options.epsilon,
                       options.weight_decay, describe(storing));
}

Types AdamW::infer(const Types& inputs) const {
    Types outputs = check_operands(inputs, 7, 2, storing);
    require_type(inputs[StepNumber], scalar(DType::I32), "the step");
    return outputs;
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
    finish(call, 2, storing);
}

std::string Sgd::attributes() const {
    return fmt::format("momentum={}{} weight_decay={}{}", options.momentum, options.nesterov ? " nesterov" : "",
                       options.weight_decay, describe(storing));
}

Types Sgd::infer(const Types& inputs) const {
    return check_operands(inputs, 4 + states(), states(), storing);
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
    finish(call, states(), storing);
}

} // namespace vernier::ops
