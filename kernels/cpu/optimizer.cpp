#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/simd.h"

namespace vernier::kernels::VERNIER_ISA {

double sum_squares(const float* x, Index n) {
    // Short float sums, added in double: the rounding error does not grow with n.
    constexpr Index block = 32 * lanes;
    double total = 0;
    for (Index first = 0; first < n; first += block) {
        Floats sums{};
        for_each_vector(min(block, n - first), [&](Index i, Index count) {
            const Floats values = load(x + first + i, count);
            sums += values * values;
        });
        total += sum_of_lanes(sums);
    }
    return total;
}

void adamw(const AdamWStep& step, const float* gradient, float* weight, float* mean, float* variance, Index n) {
    // Captured by value, so that the compiler knows that the stores leave the scalars alone.
    for_each_vector(n, [=](Index i, Index count) {
        const Floats g = load(gradient + i, count) * step.gradient_scale;
        const Floats old_mean = load(mean + i, count);
        const Floats m = old_mean + step.one_minus_beta1 * (g - old_mean);
        const Floats v = step.beta2 * load(variance + i, count) + step.one_minus_beta2 * g * g;
        const Floats update = step.step_size * m / (sqrt(v) * step.inverse_correction + step.epsilon);
        store(mean + i, m, count);
        store(variance + i, v, count);
        store(weight + i, load(weight + i, count) * step.decay - update, count);
    });
}

void sgd(const SgdStep& step, const float* gradient, float* weight, float* velocity, Index n) {
    for_each_vector(n, [=](Index i, Index count) {
        const Floats w = load(weight + i, count);
        Floats direction = load(gradient + i, count) * step.gradient_scale + step.weight_decay * w;
        if (velocity != nullptr) {
            const Floats v = step.momentum * load(velocity + i, count) + direction;
            store(velocity + i, v, count);
            direction = step.nesterov ? direction + step.momentum * v : v;
        }
        store(weight + i, w - step.learning_rate * direction, count);
    });
}

} // namespace vernier::kernels::VERNIER_ISA
