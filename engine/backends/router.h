#pragma once

#include "engine/ops/experts.h"
#include "kernels/common/routing.h"

namespace vernier {

inline kernels::Router router_of(const ops::Routing& how, const Signature& types) {
    return {types.inputs[0].shape.columns(), how.slots, how.by_sigmoid, how.normalizes, static_cast<float>(how.epsilon),
            static_cast<float>(how.scale)};
}

} // namespace vernier
