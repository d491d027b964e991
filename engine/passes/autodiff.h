#pragma once

#include "engine/graph/builder.h"

namespace vernier {

/// Where differentiation starts: a value, and the gradient of the objective with respect to it.
struct Seed {
    Tensor value;
    Tensor gradient;
};

/// Appends the backward pass, in reverse mode, and returns the gradient of each of `wanted`: none for one that the
/// seeds do not depend on. Only the nodes between the wanted values and the seeds are differentiated.
GradientList differentiate(Builder& builder, const std::vector<Seed>& seeds, const Tensors& wanted);

} // namespace vernier
