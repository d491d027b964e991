#include "engine/ops/statistics.h"

#include "engine/core/encoding.h"
#include "engine/ops/checks.h"

#include <algorithm>
#include <cmath>

namespace vernier::ops {

Types Statistics::infer(const Types& inputs) const {
    return {{DType::I32, {bins}}, scalar(require_alike(inputs, 1).dtype)};
}

double Statistics::flops(const Signature& types) const {
    return elements(types.inputs[0]);
}

void Statistics::reference(const ReferenceCall& call) const {
    for (const double x : call.inputs[0]) {
        const int exponent = std::isnan(x) ? exponent_bias + 1 : std::ilogb(x);
        ++call.outputs[0][std::clamp(exponent, -exponent_bias, exponent_bias + 1) + exponent_bias];
    }
    call.outputs[1][0] = largest_finite_magnitude(call.inputs[0]);
}

} // namespace vernier::ops
