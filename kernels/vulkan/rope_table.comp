#version 460

// An angle of thousands of radians has few fp32 digits left, and a device need have no fp64. So a frequency is a
// fraction of a turn in 64 bits, whose product with a position wraps around exactly.

#include "tensors.glsl"

const Tensor Positions = 0, Turns = 1, Table = 2;

ARGUMENTS {
    uint tokens, pairs;
    float magnitude;
} p;

/// Of an angle in 2^-32 turns. Vulkan promises its own only to 2^-11, so these are series about the nearest quarter.
vec2 cosine_and_sine(uint angle) {
    const uint quarter = (angle + 0x20000000u) >> 30;
    const float x = float(int(angle - (quarter << 30))) * 1.46291808e-9; // 2 pi / 2^32
    vec2 series = vec2(1);
    [[unroll]] for (int n = 10; n > 0; n -= 2) {
        series = 1 - series * x * x / vec2(n * (n - 1), n * (n + 1));
    }
    const vec2 near = vec2(series.x, x * series.y);
    return (quarter % 2 == 0 ? near : vec2(-near.y, near.x)) * (quarter < 2 ? 1 : -1);
}

void run() {
    const uint token = grid_thread() / p.pairs;
    const uint pair = grid_thread() % p.pairs;
    if (token < p.tokens) {
        const uint position = load_word(Positions, token);
        uint carried, below;
        umulExtended(position, load_word(Turns, 2 * pair), carried, below);
        const vec2 both = p.magnitude * cosine_and_sine(position * load_word(Turns, 2 * pair + 1) + carried);
        store(Table, 2 * token * p.pairs + pair, both.x);
        store(Table, (2 * token + 1) * p.pairs + pair, both.y);
    }
}
