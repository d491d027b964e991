#version 460

#include "tensors.glsl"

#include "random.glsl"

const Tensor X = 0, Y = 1, Key = 2, Places = 3;

ARGUMENTS {
    uint rows, columns, label_low, label_high, threshold;
    float scale;
} p;

void run() {
    const uvec2 here = place_of_vector(p.columns);
    if (here.x >= p.rows) {
        return;
    }
    const uint row = exists(Places) ? load_word(Places, here.x) : here.x;
    const uvec2 key = exists(Key) ? child_key(key_of(Key, p.label_low, p.label_high), uvec2(row, 0)) : uvec2(0);
    const uint at = here.x * p.columns + here.y;
    const uint count = p.columns - here.y;
    store4(Y, at, count, load4(X, at, count) * dropout_factors(key, here.y, p.threshold, p.scale));
}
