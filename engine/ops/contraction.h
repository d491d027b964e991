#pragma once

#include "engine/ops/einsum.h"

namespace vernier::ops {

/// What Einsum would give, from the fastest ops that give it: a view, a matrix product, a batch of those or a
/// convolution, with whatever copies they need. The nest's output has plain axes only.
Tensor contract(const LoopNest& nest, const Tensors& inputs, Reduction reduction = Reduction::Sum, double scale = 1);

} // namespace vernier::ops
