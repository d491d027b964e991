#include "engine/ops/clip.h"

#include "engine/ops/checks.h"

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

} // namespace vernier::ops
