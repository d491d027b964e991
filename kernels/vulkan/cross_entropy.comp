#version 460

// A group takes a row of logits, and gives its loss and its gradient, which may be written over them. With a teacher,
// those are as ops::Distillation has them.

#include "tensors.glsl"

#include "math.glsl"
#include "reduce.glsl"

const Tensor Logits = 0, DLogits = 1, Teacher = 2, Targets = 3, Losses = 4, Weight = 5;

ARGUMENTS {
    uint classes, stride, gradient_stride, weight_stride, teacher_classes, teacher_stride;
    float softcap, teacher_softcap, temperature, label_weight;
} p;

/// The distribution of a row of logits, at a temperature.
struct Softmax {
    float softcap, coldness, peak, total;
};

vec4 scores(Softmax s, vec4 logits) {
    precise vec4 x = soft_capped(logits, s.softcap).value * s.coldness;
    return x;
}

/// One pass: each thread rescales its sum whenever its own peak rises.
Softmax softmax_of(Tensor t, uint start, uint classes, float softcap, float temperature) {
    Softmax s = Softmax(softcap, 1 / temperature, -FLT_MAX, 0);
    for (uint column = 4 * thread(); column < classes; column += 4 * THREADS) {
        const bvec4 is_class = lessThan(column + uvec4(0, 1, 2, 3), uvec4(classes));
        const vec4 x = mix(vec4(-FLT_MAX), scores(s, load4(t, start + column, classes - column)), is_class);
        const float peak = max(max(s.peak, max(x.x, x.y)), max(x.z, x.w));
        s.total = s.total * exp(s.peak - peak) + sum_of(mix(vec4(0), exp(x - peak), is_class));
        s.peak = peak;
    }
    const float highest = across_group(Max, s.peak);
    return Softmax(softcap, s.coldness, highest, across_group(Sum, s.total * exp(s.peak - highest)));
}

vec4 log_probabilities(Softmax s, vec4 logits) {
    precise vec4 below_peak = scores(s, logits) - s.peak;
    return below_peak - log(s.total);
}

vec4 probabilities(Softmax s, vec4 logits) {
    return exp(scores(s, logits) - s.peak) / s.total;
}

void run() {
    const uint row = group();
    const int target = load_int(Targets, row);
    const uint classes = target >= 0 ? p.classes : 0;
    const float hard = exists(Teacher) ? p.label_weight : 1;
    const float target_logit = target >= 0 ? load(Logits, row * p.stride + target) : 0;
    const Softmax plain = softmax_of(Logits, row * p.stride, classes, p.softcap, 1);
    Softmax student, teacher;
    if (exists(Teacher)) {
        student = softmax_of(Logits, row * p.stride, classes, p.softcap, p.temperature);
        teacher = softmax_of(Teacher, row * p.teacher_stride, p.teacher_classes, p.teacher_softcap, p.temperature);
    }
    memoryBarrierBuffer(); // The target's logit is read before any thread writes over it.
    barrier();

    const float weight = load(Weight, row * p.weight_stride);
    vec4 divergence = vec4(0);
    const bool takes_a_pass = exists(DLogits) || exists(Teacher);
    for (uint column = 4 * thread(); column < p.classes && takes_a_pass; column += 4 * THREADS) {
        const vec4 x = load4(Logits, row * p.stride + column, p.classes - column);
        vec4 slope = hard * (probabilities(plain, x) - vec4(equal(column + uvec4(0, 1, 2, 3), uvec4(target))));
        if (exists(Teacher)) {
            const uint count = p.teacher_classes - min(column, p.teacher_classes);
            const vec4 taught = count > 0 ? load4(Teacher, row * p.teacher_stride + column, count) : vec4(0);
            const vec4 wanted = first_of(probabilities(teacher, taught), count);
            const vec4 log_ratios = log_probabilities(teacher, taught) - log_probabilities(student, x);
            divergence += first_of(wanted * log_ratios, count);
            slope += (1 - hard) * p.temperature * (probabilities(student, x) - wanted);
        }
        store4(DLogits, row * p.gradient_stride + column, p.classes - column,
               target >= 0 ? weight * slope * soft_capped(x, p.softcap).slope : vec4(0));
    }
    float loss = -hard * log_probabilities(plain, vec4(target_logit)).x;
    if (exists(Teacher)) {
        loss += (1 - hard) * p.temperature * p.temperature * across_group(Sum, sum_of(divergence));
    }
    if (thread() == 0) {
        store(Losses, row, target >= 0 ? loss : 0);
    }
}
