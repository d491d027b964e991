#version 460

// A group takes a head through its tokens in reverse. With P the decayed state, u = beta (v - k'P) and S = P + k u',
// its threads first take a column of S's gradient each, for what sums over the keys, and then a row each.

#include "tensors.glsl"

#include "delta_rule.glsl"
#include "reduce.glsl"

const Tensor DOut = 9, DState = 10;
const Tensor DQ = 11, DK = 12, DV = 13, DLogDecay = 14, DStrength = 15;
layout(constant_id = 6) const uint VALUES = 1;

layout(buffer_reference, buffer_reference_align = 4) coherent buffer SharedFloats {
    float at[];
};

shared vec2 updates[VALUES]; // u, and v's gradient.

/// Adds the token's own part to the state's gradient. Returns this thread's share of beta's.
float pull_back_columns(uint token, uint row, float decay, bool has_state) {
    SharedFloats d_state = SharedFloats(address_of(DState));
    const bool goes_on = reaches(p.records, token + 1, 1);
    float d_strength = 0;
    for (uint value = thread(); value < p.values; value += THREADS) {
        const float d_out = load(DOut, row * p.values + value);
        float d_update = 0, surprise = load(V, row * p.values + value);
        for (uint key = 0; key < p.keys; ++key) {
            const uint at = in_state(group(), key, value);
            const float gradient = (goes_on ? d_state.at[at] : 0) + load(Q, row * p.keys + key) * d_out;
            d_state.at[at] = gradient;
            d_update += load(K, row * p.keys + key) * gradient;
            surprise -= has_state ? load(K, row * p.keys + key) * decay * left_before(token, at) : 0;
        }
        updates[value] = load(Strength, row) * vec2(surprise, d_update);
        store(DV, row * p.values + value, updates[value].y);
        d_strength += d_update * surprise;
    }
    return d_strength;
}

/// Takes the state's gradient to before the token. Returns this thread's share of the log decay's.
float pull_back_rows(uint token, uint row, float decay, bool has_state) {
    SharedFloats d_state = SharedFloats(address_of(DState));
    float d_log_decay = 0;
    for (uint key = thread(); key < p.keys; key += THREADS) {
        const float k = load(K, row * p.keys + key);
        float dq = 0, dk = 0;
        for (uint value = 0; value < p.values; ++value) {
            const uint at = in_state(group(), key, value);
            const float decayed = has_state ? decay * left_before(token, at) : 0;
            const float d_decayed = d_state.at[at] - k * updates[value].y;
            dq += (decayed + k * updates[value].x) * load(DOut, row * p.values + value);
            dk += d_state.at[at] * updates[value].x - decayed * updates[value].y;
            d_log_decay += d_decayed * decayed;
            d_state.at[at] = decay * d_decayed;
        }
        store(DQ, row * p.keys + key, dq);
        store(DK, row * p.keys + key, dk);
    }
    return d_log_decay;
}

void run() {
    for (uint token = p.end; token-- > p.first;) {
        const uint row = token * p.heads + group();
        const float decay = exp(load(LogDecay, row));
        const bool has_state = reaches(p.records, token, 1);
        const float of_columns = pull_back_columns(token, row, decay, has_state);
        memoryBarrierBuffer();
        const float d_strength = across_group(Sum, of_columns);
        const float of_rows = pull_back_rows(token, row, decay, has_state);
        memoryBarrierBuffer();
        const float d_log_decay = across_group(Sum, of_rows);
        if (thread() == 0) {
            store(DStrength, row, d_strength);
            store(DLogDecay, row, d_log_decay);
        }
    }
}
