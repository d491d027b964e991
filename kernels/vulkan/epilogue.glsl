// A kernels::gpu::Epilogue. Its tensors and its activation come first in a dispatch.

#include "math.glsl"

const Tensor Result = 0, Bias = 1, Addend = 2, Preactivation = 3, Activated = 4;
layout(constant_id = 6) const uint ACTIVATION = Relu;

struct Epilogue {
    uint rows, columns, stride;
    float beta;
};

/// Takes four elements of the result that starts at `start` through the epilogue, and stores them.
void finish(Epilogue e, uint start, uint row, uint column, vec4 x) {
    if (row >= e.rows || column >= e.columns) {
        return;
    }
    const uint at = start + row * e.stride + column;
    const uint count = e.columns - column;
    if (exists(Bias)) {
        x += load4(Bias, column, count);
    }
    if (exists(Addend)) {
        x += e.beta * load4(Addend, at, count);
    }
    if (exists(Preactivation)) {
        x *= evaluate(ACTIVATION, load4(Preactivation, at, count)).slope;
    }
    store4(Result, at, count, x);
    if (exists(Activated)) {
        store4(Activated, at, count, evaluate(ACTIVATION, x).value);
    }
}
