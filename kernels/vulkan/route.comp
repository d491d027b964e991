#version 460

// A thread a token, as kernels::Router. It gives the logits' gradient if there is one of the weights.

#include "tensors.glsl"

#include "math.glsl"

// Other is the bias, or the scores' gradient.
const Tensor Logits = 0, Other = 1, Ids = 2, Weights = 3, Scores = 4, Chosen = 5, DWeights = 6, DLogits = 7;

ARGUMENTS {
    uint tokens, experts, slots, other_stride;
    bool by_sigmoid, normalizes;
    float epsilon, scale;
} p;

uint token;
float peak, total; // Of the softmax.

float logit(uint expert) {
    return load(Logits, token * p.experts + expert);
}

float score(uint expert) {
    return p.by_sigmoid ? sigmoid(vec4(logit(expert))).x : exp(logit(expert) - peak) / total;
}

float other(uint expert) {
    return load(Other, token * p.other_stride + expert);
}

uint id(uint slot) {
    return load_word(Ids, token * p.slots + slot);
}

/// `count` if none of the first so many has it.
uint slot_with(uint expert, uint count) {
    uint slot = 0;
    while (slot < count && id(slot) != expert) {
        ++slot;
    }
    return slot;
}

float divisor() {
    float sum = p.epsilon;
    for (uint slot = 0; slot < p.slots; ++slot) {
        sum += score(id(slot));
    }
    return p.normalizes ? sum : 1;
}

/// Scores that are NaN still give ids.
void choose() {
    for (uint slot = 0; slot < p.slots; ++slot) {
        uint best = p.experts;
        float highest = 0;
        for (uint expert = 0; expert < p.experts; ++expert) {
            const float biased = score(expert) + other(expert);
            if ((best == p.experts || biased > highest) && slot_with(expert, slot) == slot) {
                best = expert;
                highest = biased;
            }
        }
        store_word(Ids, token * p.slots + slot, best);
    }
    const float factor = p.scale / divisor();
    for (uint slot = 0; slot < p.slots; ++slot) {
        store(Weights, token * p.slots + slot, factor * score(id(slot)));
    }
    for (uint expert = 0; expert < p.experts && exists(Scores); ++expert) {
        store(Scores, token * p.experts + expert, score(expert));
        store(Chosen, token * p.experts + expert, float(slot_with(expert, p.slots) < p.slots));
    }
}

float d_score(uint expert, float mean, float sum) {
    const uint slot = slot_with(expert, p.slots);
    return other(expert) + (slot < p.slots ? p.scale * (load(DWeights, token * p.slots + slot) - mean) / sum : 0);
}

void pull_back() {
    const float sum = divisor();
    float mean = 0;
    for (uint slot = 0; slot < p.slots && p.normalizes; ++slot) {
        mean += load(DWeights, token * p.slots + slot) * score(id(slot)) / sum;
    }
    float expected = 0;
    for (uint expert = 0; expert < p.experts; ++expert) {
        expected += d_score(expert, mean, sum) * score(expert);
    }
    for (uint expert = 0; expert < p.experts; ++expert) {
        const float s = score(expert), d = d_score(expert, mean, sum);
        store(DLogits, token * p.experts + expert, s * (p.by_sigmoid ? d * (1 - s) : d - expected));
    }
}

void run() {
    token = grid_thread();
    if (token >= p.tokens) {
        return;
    }
    peak = -FLT_MAX;
    for (uint expert = 0; expert < p.experts; ++expert) {
        peak = max(peak, logit(expert));
    }
    total = 0;
    for (uint expert = 0; expert < p.experts; ++expert) {
        total += exp(logit(expert) - peak);
    }
    if (exists(DWeights)) {
        pull_back();
    } else {
        choose();
    }
}
