#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"

namespace vernier::kernels::VERNIER_ISA {

float cross_entropy(float* logits, Index classes, float softcap, Index target, float weight, Output d_logits) {
    const ValueAndSlope at_target = soft_capped(splat(logits[target]), softcap);
    const float peak = soft_capped(splat(largest(logits, classes)), softcap).value[0];

    // A float that holds the peak's 1 would drop most of a long tail of tiny terms, so blocks are summed in double.
    constexpr Index block = 32 * lanes;
    double total = 0;
    for (Index first = 0; first < classes; first += block) {
        Floats sums{};
        for_each_vector(min(block, classes - first), [&](Index i, Index count) {
            const ValueAndSlope logit = soft_capped(load(logits + first + i, count), softcap);
            const Floats e = first_lanes(exp(logit.value - peak), count);
            sums += e;
            if (d_logits) {
                store(logits + first + i, e * logit.slope, count);
            }
        });
        total += sum_of_lanes(sums);
    }

    if (d_logits) {
        logits[target] -= static_cast<float>(total) * at_target.slope[0];
        scale(logits, static_cast<float>(weight / total), d_logits, classes);
    }
    return static_cast<float>(__builtin_log(total)) + (peak - at_target.value[0]);
}

} // namespace vernier::kernels::VERNIER_ISA
