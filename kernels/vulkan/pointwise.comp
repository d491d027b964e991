#version 460

// The sum of the parts of x, scaled and capped, through an epilogue. An output may be an input.

#include "tensors.glsl"

#include "epilogue.glsl"

const Tensor X = 5, Scalar = 6;

ARGUMENTS {
    Epilogue epilogue;
    uint stride, parts;
    float factor, cap;
} p;

void run() {
    const uvec2 here = place_of_vector(p.epilogue.columns);
    if (here.x >= p.epilogue.rows) {
        return;
    }
    vec4 x = vec4(-0.0);
    for (uint part = 0; part < p.parts; ++part) {
        x += load4(X, (part * p.epilogue.rows + here.x) * p.stride + here.y, p.epilogue.columns - here.y);
    }
    x *= exists(Scalar) ? p.factor * load(Scalar, 0) : p.factor;
    finish(p.epilogue, 0, here.x, here.y, soft_capped(x, p.cap).value);
}
