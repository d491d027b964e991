#version 460

// The columns of a state do not meet, so a thread has one.

#include "tensors.glsl"

#include "delta_rule.glsl"

const Tensor Out = 9, Cached = 10;

void take_token(uint token, uint head, uint value) {
    const uint row = token * p.heads + head;
    const int slot = slot_of(token);
    const uint in_cache = slot * p.heads * p.keys * p.values;
    const bool goes_on = reaches(p.records, token, 1);
    const bool resumes = !goes_on && slot >= 0 && load_word(Positions, token) > 0;
    const bool is_kept = slot >= 0 && !reaches(p.records, token + 1, 1);
    const uint after = (token - p.first) * p.trail_stride;
    const float decay = exp(load(LogDecay, row));
    float recalled = 0;
    for (uint key = 0; key < p.keys; ++key) {
        const uint at = in_state(head, key, value);
        const float state = decay * (goes_on ? left_before(token, at) : (resumes ? load(Cached, in_cache + at) : 0));
        recalled += load(K, row * p.keys + key) * state;
        store(Trail, after + at, state);
    }
    const float update = load(Strength, row) * (load(V, row * p.values + value) - recalled);
    float result = 0;
    for (uint key = 0; key < p.keys; ++key) {
        const uint at = in_state(head, key, value);
        const float state = load(Trail, after + at) + load(K, row * p.keys + key) * update;
        result += load(Q, row * p.keys + key) * state;
        store(Trail, after + at, state);
        if (is_kept) {
            store(Cached, in_cache + at, state);
        }
    }
    store(Out, row * p.values + value, result);
}

void run() {
    for (uint token = p.first; token < p.end && grid_thread() < p.heads * p.values; ++token) {
        take_token(token, grid_thread() / p.values, grid_thread() % p.values);
    }
}
