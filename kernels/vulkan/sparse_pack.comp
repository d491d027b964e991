#version 460

// A thread makes a word of 2:4 metadata, which describes 32 weights of a row, in groups of four.

#include "tensors.glsl"

const Tensor Weight = 0, Values = 1, Metadata = 2;

ARGUMENTS {
    uint rows, columns, stride;
} p;

/// The places of the two largest, and of the earlier of equal ones. NaN is the largest of all.
uint nibble_of(vec4 weights) {
    const uvec4 sizes = min(floatBitsToUint(weights) & 0x7FFFFFFFu, 0x7F800001u);
    uint nibble = 0;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        uint ahead = 0;
        [[unroll]] for (uint other = 0; other < 4; ++other) {
            ahead += uint(sizes[other] > sizes[i] || (sizes[other] == sizes[i] && other < i));
        }
        nibble = ahead < 2 ? nibble >> 2 | i << 2 : nibble;
    }
    return nibble;
}

void run() {
    const uint words = ceil_div(p.columns, 32);
    const uint row = grid_thread() / words;
    if (row >= p.rows) {
        return;
    }
    uint word = 0x44444444u; // Groups that do not exist keep their first two.
    for (uint i = 0, column = grid_thread() % words * 32; i < 8 && column < p.columns; ++i, column += 4) {
        const vec4 weights = load4(Weight, row * p.stride + column, 4);
        const uint nibble = nibble_of(weights);
        word = bitfieldInsert(word, nibble, int(4 * i), 4);
        store(Values, (row * p.columns + column) / 2, weights[nibble & 3u]);
        store(Values, (row * p.columns + column) / 2 + 1, weights[nibble >> 2]);
    }
    store_word(Metadata, grid_thread(), word);
}
