#version 460

// activation(gate) up, or with dy the gradients of both.

#include "tensors.glsl"

#include "math.glsl"

const Tensor Gate = 0, Up = 1, Result = 2, Dy = 3, DGate = 4;
layout(constant_id = 6) const uint ACTIVATION = Relu;

ARGUMENTS {
    uint count;
} p;

void run() {
    const uint at = 4 * grid_thread();
    if (at >= p.count) {
        return;
    }
    const uint count = p.count - at;
    const ValueAndSlope f = evaluate(ACTIVATION, load4(Gate, at, count));
    const vec4 up = load4(Up, at, count);
    const vec4 dy = load4(Dy, at, count);
    store4(DGate, at, count, dy * up * f.slope);
    store4(Result, at, count, (exists(Dy) ? dy : up) * f.value);
}
