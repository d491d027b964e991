#version 460

#include "tensors.glsl"

const Tensor X = 0, Y = 1, Table = 2;

ARGUMENTS {
    uint rows, pairs, heads;
    float direction;
} p;

void run() {
    const uvec2 here = place_of_vector(p.pairs);
    if (here.x >= p.rows) {
        return;
    }
    const uint at = here.x * 2 * p.pairs + here.y;
    const uint angles = here.x / p.heads * 2 * p.pairs + here.y;
    const uint count = p.pairs - here.y;
    const vec4 cosine = load4(Table, angles, count);
    const vec4 sine = p.direction * load4(Table, angles + p.pairs, count);
    const vec4 a = load4(X, at, count);
    const vec4 b = load4(X, at + p.pairs, count);
    store4(Y, at, count, a * cosine - b * sine);
    store4(Y, at + p.pairs, count, b * cosine + a * sine);
}
