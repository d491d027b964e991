#version 460

// Only the tokens that no later one of the chunk would replace are written, so no two threads write one element.

#include "tensors.glsl"

const Tensor Fresh = 0, Cache = 1, Slots = 2, Positions = 3;

ARGUMENTS {
    uint tokens, kv_heads, capacity, width;
} p;

void run() {
    const uvec2 here = place_of_vector(p.width);
    const uint token = here.x / p.kv_heads;
    if (token >= p.tokens) {
        return;
    }
    const int slot = load_int(Slots, token);
    if (slot >= 0 && (token + p.capacity >= p.tokens || load_int(Slots, token + p.capacity) != slot)) {
        const uint ring = slot * p.kv_heads + here.x % p.kv_heads;
        const uint row = ring * p.capacity + load_word(Positions, token) % p.capacity;
        const uint count = p.width - here.y;
        store4(Cache, row * p.width + here.y, count, load4(Fresh, here.x * p.width + here.y, count));
    }
}
