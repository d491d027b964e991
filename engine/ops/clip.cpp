#include "engine/ops/clip.h"

#include "engine/ops/checks.h"

#include <cmath>

namespace vernier::ops {

Types SumSquares::infer(const Types& inputs) const {
    return {scalar(require_alike(inputs, 1).dtype)};
}

double SumSquares::flops(const Signature& types) const {
    return 2 * elements(types.inputs[0]);
}

void SumSquares::reference(const ReferenceCall& call) const {
    for (const double x : call.inputs[0]) {
        call.outputs[0][0] += x * x;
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
    const TensorType type = require_alike(inputs, std::ssize(inputs));
    require_type(type, scalar(type.dtype), "every operand");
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
