#version 460

#include "tensors.glsl"

const Tensor Scale = 0, FiniteSteps = 1, Norm = 2, NextScale = 3, NextFiniteSteps = 4;

ARGUMENTS {
    float growth, backoff, least, most;
    uint interval;
} p;

void run() {
    const uint finite_steps = load_word(FiniteSteps, 0) + 1;
    const bool overflowed = !is_finite(load(Norm, 0));
    const bool grows = !overflowed && finite_steps >= p.interval;
    store(NextScale, 0, clamp(load(Scale, 0) * (overflowed ? p.backoff : (grows ? p.growth : 1)), p.least, p.most));
    store_word(NextFiniteSteps, 0, overflowed || grows ? 0 : finite_steps);
}
