#version 460

// A thread for a tap of a channel.

#include "tensors.glsl"

#include "records.glsl"

const Tensor X = 2, Dy = 3, DWeight = 4;

ARGUMENTS {
    Records records;
    uint channels, taps;
} p;

void run() {
    const uint channel = grid_thread() % p.channels;
    const uint back = grid_thread() / p.channels;
    if (back >= p.taps) {
        return;
    }
    float sum = 0;
    for (uint token = 0; token < p.records.tokens; ++token) {
        if (reaches(p.records, token, back)) {
            sum += load(X, (token - back) * p.channels + channel) * load(Dy, token * p.channels + channel);
        }
    }
    store(DWeight, (channel + 1) * p.taps - 1 - back, sum);
}
