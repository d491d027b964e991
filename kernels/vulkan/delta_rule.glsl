// The gated delta rule of engine/ops/recurrence.h, token by token. A dispatch takes the tokens from `first` to `end`.
// `Start` has the heads' states before them, and `Trail` those after each, `trail_stride` apart: with 0, the latest.

#include "records.glsl"

const Tensor Q = 2, K = 3, V = 4, LogDecay = 5, Strength = 6, Start = 7, Trail = 8;

ARGUMENTS {
    Records records;
    uint heads, keys, values, first, end, trail_stride;
} p;

uint in_state(uint head, uint key, uint value) {
    return (head * p.keys + key) * p.values + value;
}

/// An element of the state that the token before this one left.
float left_before(uint token, uint at) {
    return token == p.first ? load(Start, at) : load(Trail, (token - 1 - p.first) * p.trail_stride + at);
}
