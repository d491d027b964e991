#include "engine/ops/cast.h"

#include "engine/ops/checks.h"

#include <algorithm>

namespace vernier::ops {

Types Cast::infer(const Types& inputs) const {
    return {require_alike(inputs, 1)};
}

void Cast::reference(const ReferenceCall& call) const {
    std::ranges::copy(call.inputs[0], call.outputs[0].begin());
}

} // namespace vernier::ops
