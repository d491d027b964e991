#version 460

// Each group adds up its own part of a tensor, or of its squares.

#include "tensors.glsl"

#include "reduce.glsl"

const Tensor X = 0, Totals = 1, LossScale = 2;
layout(constant_id = 6) const bool SQUARES = false;

ARGUMENTS {
    uint count, per_group;
} p;

void run() {
    // As ops::SumSquares::unscaling().
    const float scale = exists(LossScale) ? load(LossScale, 0) : 1;
    const float factor = scale > power_of_two(100) ? NAN : 1 / scale;
    const uint first = group() * p.per_group;
    const uint count = min(p.per_group, p.count - first);
    vec4 sums = vec4(0);
    for (uint i = 4 * thread(); i < count; i += 4 * THREADS) {
        precise vec4 x = load4(X, first + i, count - i) * factor;
        sums += SQUARES ? x * x : x;
    }
    const float total = across_group(Sum, sum_of(sums));
    if (thread() == 0) {
        store(Totals, group(), total);
    }
}
