#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// A float that holds a peak's 1 would drop most of a long tail of tiny terms, so blocks are summed in double.
template <class Term>
double sum_over(Index classes, Term term) {
    constexpr Index block = 32 * lanes;
    double total = 0;
    for (Index first = 0; first < classes; first += block) {
        Floats sums{};
        for_each_vector(min(block, classes - first),
                        [&](Index i, Index count) { sums += first_lanes(term(first + i, count), count); });
        total += sum_of_lanes(sums);
    }
    return total;
}

/// The distribution of a row of logits, at a temperature.
class Softened {
public:
    Softened(const float* logits, Index classes, float softcap, float temperature)
        : logits_(logits),
          softcap_(softcap),
          coldness_(1 / temperature),
          peak_(soft_capped(splat(largest(logits, classes)), softcap).value[0]) {
        log_total_ =
            static_cast<float>(__builtin_log(sum_over(classes, [&](Index i, Index n) { return exp(log_prob(i, n)); })));
    }

    [[nodiscard]] Floats log_prob(Index first, Index count) const {
        return (soft_capped(load(logits_ + first, count), softcap_).value - peak_) * coldness_ - log_total_;
    }

private:
    const float* logits_;
    float softcap_, coldness_, peak_;
    float log_total_ = 0;
};

} // namespace

float cross_entropy(float* logits, Index classes, float softcap, Index target, float weight, Output d_logits) {
    const ValueAndSlope at_target = soft_capped(splat(logits[target]), softcap);
    const float peak = soft_capped(splat(largest(logits, classes)), softcap).value[0];
    const double total = sum_over(classes, [&](Index i, Index count) {
        const ValueAndSlope logit = soft_capped(load(logits + i, count), softcap);
        const Floats e = exp(logit.value - peak);
        if (d_logits) {
            store(logits + i, e * logit.slope, count);
        }
        return e;
    });
    if (d_logits) {
        logits[target] -= static_cast<float>(total) * at_target.slope[0];
        scale(logits, static_cast<float>(weight / total), d_logits, classes);
    }
    return static_cast<float>(__builtin_log(total)) + (peak - at_target.value[0]);
}

float distill(float* logits, Index classes, float softcap, Index target, const TeacherRow& teacher, float weight,
              Output d_logits) {
    const float heat = teacher.temperature;
    const float hard = teacher.label_weight;
    const Softened p(teacher.logits, teacher.classes, teacher.softcap, heat);
    const Softened q(logits, classes, softcap, heat);
    const Softened plain = hard > 0 && heat != 1 ? Softened(logits, classes, softcap, 1) : q;
    const double divergence = sum_over(teacher.classes, [&](Index i, Index count) {
        const Floats log_p = p.log_prob(i, count);
        return exp(log_p) * (log_p - q.log_prob(i, count));
    });
    const float loss = (1 - hard) * heat * heat * static_cast<float>(divergence) - hard * plain.log_prob(target, 1)[0];
    if (!d_logits) {
        return loss;
    }
    const float slope_at_target = soft_capped(splat(logits[target]), softcap).slope[0];
    for_each_vector(classes, [&](Index i, Index count) {
        const Index taught = min(count, teacher.classes - i);
        const Floats wanted = taught > 0 ? first_lanes(exp(p.log_prob(i, taught)), taught) : Floats{};
        const Floats soft = (1 - hard) * heat * (exp(q.log_prob(i, count)) - wanted);
        const Floats gradient = hard > 0 ? soft + hard * exp(plain.log_prob(i, count)) : soft;
        store(logits + i, gradient * soft_capped(load(logits + i, count), softcap).slope, count);
    });
    logits[target] -= hard * slope_at_target;
    scale(logits, weight, d_logits, classes);
    return loss;
}

} // namespace vernier::kernels::VERNIER_ISA
