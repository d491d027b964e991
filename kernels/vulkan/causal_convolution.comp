#version 460

// A thread for a channel of a token.

#include "tensors.glsl"

#include "records.glsl"

const Tensor X = 2, Weight = 3, Cache = 4, Y = 5;

ARGUMENTS {
    Records records;
    uint channels, taps;
    bool reversed;
} p;

void run() {
    const uint token = grid_thread() / p.channels;
    const uint channel = grid_thread() % p.channels;
    if (token >= p.records.tokens) {
        return;
    }
    const uint position = load_word(Positions, token);
    float sum = 0;
    for (uint back = 0; back < p.taps; ++back) {
        const float weight = load(Weight, (channel + 1) * p.taps - 1 - back);
        if (reaches(p.records, p.reversed ? token + back : token, back)) {
            sum += weight * load(X, (p.reversed ? token + back : token - back) * p.channels + channel);
        } else if (slot_of(token) >= 0 && back <= position) {
            const uint row = slot_of(token) * (p.taps - 1) + (position - back) % (p.taps - 1);
            sum += weight * load(Cache, row * p.channels + channel);
        }
    }
    store(Y, grid_thread(), sum);
}
