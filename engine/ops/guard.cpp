#include "engine/ops/guard.h"

#include "engine/ops/checks.h"

#include <algorithm>
#include <cmath>

namespace vernier::ops {

double SumSquares::unscaling(double scale) {
    return scale > 0x1p100 ? std::nan("") : 1 / scale;
}

Types SumSquares::infer(const Types& inputs) const {
    require(is_float(inputs[0].dtype), "takes floats");
    if (inputs.size() > 1) {
        require_count(inputs, 2);
        require_type(inputs[1], scalar(inputs[0].dtype), "the scale");
    }
    return {scalar(inputs[0].dtype)};
}

double SumSquares::flops(const Signature& types) const {
    return 2 * elements(types.inputs[0]);
}

void SumSquares::reference(const ReferenceCall& call) const {
    const double factor = call.inputs.size() > 1 ? unscaling(call.inputs[1][0]) : 1;
    for (const double x : call.inputs[0]) {
        call.outputs[0][0] += (x * factor) * (x * factor);
    }
}

double ClipFactor::factor(double norm) const {
    const double ratio = max_norm / (norm + 1e-6);
    return max_norm == 0 || ratio > 1 ? 1 : ratio;
}

std::string ClipFactor::attributes() const {
    return fmt::format("max_norm={}", max_norm);
}

Types ClipFactor::infer(const Types& inputs) const {
    const TensorType type = require_scalars(inputs, std::ssize(inputs));
    return {type, type};
}

void ClipFactor::reference(const ReferenceCall& call) const {
    double total = 0;
    for (const auto sum : call.inputs) {
        total += sum[0];
    }
    call.outputs[0][0] = std::sqrt(total);
    call.outputs[1][0] = factor(std::sqrt(total));
}

void ScalarOp::reference(const ReferenceCall& call) const {
    std::vector<double> inputs(call.inputs.size());
    std::ranges::transform(call.inputs, inputs.begin(), [](std::span<const double> input) { return input[0]; });
    std::vector<double> outputs(call.outputs.size());
    evaluate(inputs, outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        call.outputs[i][0] = outputs[i];
    }
}

Types ScaleLoss::infer(const Types& inputs) const {
    return {require_scalars(inputs, 2)};
}

void ScaleLoss::evaluate(std::span<const double> inputs, std::span<double> outputs) const {
    outputs[0] = inputs[0] * inputs[1];
}

Types Guard::infer(const Types& inputs) const {
    return {require_scalars(inputs, inputs.size() > Scale ? Scale + 1 : Scale)};
}

void Guard::evaluate(std::span<const double> inputs, std::span<double> outputs) const {
    const auto accepts = [](double value, double limit) { return std::isfinite(value) && value <= limit; };
    const bool taken = accepts(inputs[Loss], inputs[LossLimit]) && accepts(inputs[Norm], inputs[NormLimit]);
    outputs[0] = taken ? inputs[ClipFactor] / (inputs.size() > Scale ? inputs[Scale] : 1) : std::nan("");
}

std::string UpdateScale::attributes() const {
    return fmt::format("growth={} backoff={} interval={} floor={} ceiling={}", rules.growth, rules.backoff,
                       rules.interval, rules.floor, rules.ceiling);
}

Types UpdateScale::infer(const Types& inputs) const {
    require_count(inputs, 3);
    require_type(inputs[1], scalar(DType::I32), "the count");
    return {require_scalars({inputs[0], inputs[2]}, 2), inputs[1]};
}

void UpdateScale::evaluate(std::span<const double> inputs, std::span<double> outputs) const {
    const double scale = inputs[0];
    const double finite_steps = inputs[1] + 1;
    const bool overflowed = !std::isfinite(inputs[2]);
    const bool grows = !overflowed && finite_steps >= static_cast<double>(rules.interval);
    const double factor = overflowed ? rules.backoff : (grows ? rules.growth : 1);
    outputs[0] = std::clamp(scale * factor, rules.floor, rules.ceiling);
    outputs[1] = overflowed || grows ? 0 : finite_steps;
}

} // namespace vernier::ops
