#version 460

// AdamW if there is a step's number, and else SGD. It unscales and clips by the one factor, moves the moments and the
// weight, and refreshes the low-precision copy, in one pass. A skipped step stores what it loaded.

#include "tensors.glsl"

#include "math.glsl"
#include "random.glsl"

const Tensor Gradient = 0, Weight = 1, NextWeight = 2, First = 3, NextFirst = 4, Second = 5, NextSecond = 6, Copy = 7;
const Tensor GradientScale = 8, LearningRate = 9, Dither = 10, Step = 11;

ARGUMENTS {
    uint count, label_low, label_high;
    float weight_decay, momentum;
    bool nesterov;
    float log_beta1, log_beta2, one_minus_beta1, one_minus_beta2, beta2, epsilon;
} p;

// Each rule moves the state on, and returns the change that it meant for the weight.

vec4 adamw(inout vec4 weight, inout vec4 first, inout vec4 second, vec4 gradient, float rate) {
    const vec2 corrections = -expm1(load_int(Step, 0) * vec4(p.log_beta1, p.log_beta2, 0, 0)).xy;
    first += p.one_minus_beta1 * (gradient - first);
    second = p.beta2 * second + p.one_minus_beta2 * gradient * gradient;
    const vec4 descent = rate / corrections.x * first / (sqrt(second) * inversesqrt(corrections.y) + p.epsilon);
    const vec4 change = -weight * rate * p.weight_decay - descent;
    weight = weight * (1 - rate * p.weight_decay) - descent;
    return change;
}

vec4 sgd(inout vec4 weight, inout vec4 velocity, vec4 gradient, float rate) {
    const vec4 direction = gradient + p.weight_decay * weight;
    velocity = p.momentum * velocity + direction;
    const vec4 change = -rate * (p.nesterov ? direction + p.momentum * velocity : velocity);
    weight += change;
    return change;
}

/// Adds 16 random bits below the last place that the tensor's format keeps, and cuts them off.
vec4 dithered(Tensor t, vec4 x, uvec4 random) {
    vec4 cut = x;
    if (exists(Dither) && format_of(t) == BF16) {
        cut = uintBitsToFloat(floatBitsToUint(x) + (random & 0xFFFFu) & 0xFFFF0000u);
    } else if (exists(Dither) && format_of(t) == F16) {
        // The offset moves a subnormal number into the binade that has the same spacing.
        const vec4 offset = power_of_two(-14) * vec4(lessThan(abs(x), vec4(power_of_two(-14))));
        const vec4 size = uintBitsToFloat(floatBitsToUint(abs(x) + offset) + ((random & 0xFFFFu) >> 3) & 0xFFFFE000u);
        cut = uintBitsToFloat(floatBitsToUint(size - offset) | floatBitsToUint(x) & 0x80000000u);
    }
    return mix(cut, x, isnan(x));
}

void run() {
    const uint at = 4 * grid_thread();
    if (at >= p.count) {
        return;
    }
    const uint count = p.count - at;
    const vec4 old = load4(Weight, at, count);
    vec4 weight = old, first = load4(First, at, count), second = load4(Second, at, count), change = vec4(0);
    uvec4 random = uvec4(0);
    const float scale = load(GradientScale, 0);
    if (!is_nan(scale)) {
        const vec4 gradient = load4(Gradient, at, count) * scale;
        const float rate = load(LearningRate, 0);
        change = exists(Step) ? adamw(weight, first, second, gradient, rate) : sgd(weight, first, gradient, rate);
        random = exists(Dither) ? random_words(key_of(Dither, p.label_low, p.label_high), at) : random;
    }
    store4(NextFirst, at, count, dithered(NextFirst, first, random));
    store4(NextSecond, at, count, dithered(NextSecond, second, random >> 8));
    store4(Copy, at, count, weight);
    weight = dithered(NextWeight, weight, random >> 16);
    store4(NextWeight, at, count, weight);
    if (has_tally(NextWeight)) {
        const vec4 moves = vec4(notEqual(change, vec4(0)));
        tally(NextWeight, Updates, moves, count);
        tally(NextWeight, RoundedAway, moves * vec4(equal(rounded(format_of(NextWeight), weight), old)), count);
    }
}
