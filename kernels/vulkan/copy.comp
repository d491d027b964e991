#version 460

// Converts, from blocks too, and fills with zeros whatever lies beyond the source. `Ids` may list its rows.

#include "tensors.glsl"

#include "blocks.glsl"

const Tensor From = 0, To = 1, Ids = 2;
layout(constant_id = 6) const bool TRANSPOSES = false;

ARGUMENTS {
    uint rows, columns, stride, from_rows, from_columns, from_stride;
} p;

void run() {
    const uvec2 here = place_of_vector(p.columns);
    if (here.x >= p.rows) {
        return;
    }
    vec4 x = vec4(0);
    if (TRANSPOSES) {
        for (uint i = 0; i < 4 && here.y + i < p.from_rows && here.x < p.from_columns; ++i) {
            x[i] = load(From, (here.y + i) * p.from_stride + here.x);
        }
    } else if (here.x < p.from_rows && here.y < p.from_columns) {
        const uint row = exists(Ids) ? load_word(Ids, here.x) : here.x;
        const uint at = row * p.from_stride + here.y;
        x = format_of(From) >= Q8_0 ? dequantize4(From, at) : load4(From, at, p.from_columns - here.y);
    }
    store4(To, here.x * p.stride + here.y, p.columns - here.y, x);
}
