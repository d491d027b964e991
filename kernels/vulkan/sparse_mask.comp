#version 460

// Gives each weight that the metadata keeps, and zeros for the others. They come from a dense matrix, or packed.

#include "tensors.glsl"

const Tensor Dense = 0, Packed = 1, Y = 2, Metadata = 3;

ARGUMENTS {
    uint rows, columns, stride;
    bool transposed;
} p;

void run() {
    const uvec2 here = uvec2(grid_thread() / p.columns, grid_thread() % p.columns);
    if (here.x >= p.rows) {
        return;
    }
    const uvec2 at = p.transposed ? here.yx : here;
    const uint words = ceil_div(p.transposed ? p.rows : p.columns, 32);
    const uint nibble = load_word(Metadata, at.x * words + at.y / 32) >> (at.y % 32 / 4 * 4);
    const bool is_first = (nibble & 3u) == at.y % 4, is_second = (nibble >> 2 & 3u) == at.y % 4;
    const float x = exists(Dense) ? load(Dense, grid_thread()) : load(Packed, grid_thread() / 4 * 2 + uint(is_second));
    store(Y, here.x * p.stride + here.y, is_first || is_second ? x : 0);
}
