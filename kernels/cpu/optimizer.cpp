#include "kernels/cpu/formats.h"
#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/random.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// Adds random bits below the last place that the format keeps, and cuts them off. `random` is 16 bits a lane.
Floats round_stochastically(Format format, Floats v, Words random) {
    Words bits = bits_of(v);
    if (format == Format::BF16) {
        bits = (bits + random) & 0xFFFF0000U;
    } else if (format == Format::F16) {
        // The offset moves a subnormal number into the binade that has the same spacing.
        const Floats offset = abs(v) < Fp16::least_normal ? splat(Fp16::least_normal) : Floats{};
        const Floats size = from_bits((bits_of(abs(v) + offset) + (random >> 3U)) & 0xFFFFE000U) - offset;
        bits = bits_of(size) | (bits & 0x80000000U);
    }
    return is_nan(v) ? v : from_bits(bits);
}

/// One vector of an update: it loads and stores the optimizer's tensors at one place.
template <class Known>
class Lanes {
public:
    Lanes(const Dither& dither, Index at, Index count)
        : at_(at),
          count_(count),
          stochastic_(dither.stochastic),
          random_(stochastic_ ? random_words(dither.key, at) : Words{}) {}

    [[nodiscard]] Floats get(Input tensor) const { return load(Known{}(tensor) + at_, count_); }

    /// `shift` says which bits of the random word to use.
    void set(Output tensor, Floats v, unsigned shift) const {
        const Output to = Known{}(tensor) + at_;
        store(to, stochastic_ ? round_stochastically(to.format, v, random_ >> shift & 0xFFFFU) : v, count_);
    }

private:
    Index at_;
    Index count_;
    bool stochastic_;
    Words random_;
};

struct NewWeight {
    Floats value;
    Floats change; ///< As it was meant, before fp32 rounded it into the value.
};

template <class Known, class Rule>
void apply_as(const Update& what, Rule rule) {
    const Update update = what; // A copy, so that the compiler knows that the stores leave it alone.
    Integers updates{};
    Integers rounded_away{};
    for_each_vector(update.count, [&](Index i, Index count) {
        const Lanes<Known> here(update.dither, update.first + i, count);
        const Floats old = here.get(update.weight.now);
        const NewWeight weight = rule(here, old);
        here.set(update.weight.next, weight.value, 16);
        if (update.low_precision_copy) {
            store(update.low_precision_copy + (update.first + i), weight.value, count);
        }
        if (update.weight.next.tally != nullptr) {
            const Integers meant = first_lanes(weight.change, count) != 0;
            updates += meant;
            rounded_away += meant && here.get(update.weight.next) == old;
        }
    });
    if (Tally* tally = update.weight.next.tally) {
        add_atomically(tally->updates, count_lanes(updates));
        add_atomically(tally->rounded_away, count_lanes(rounded_away));
    }
}

/// Runs an optimizer. `rule(lanes, weight)` updates the two states, and returns the new weight.
template <class Rule>
void apply(const Update& update, State first, State second, Rule rule) {
    const Format format = update.gradient.format;
    const auto is_plain = [&](const State& state) {
        return !state.now || (state.now.format == format && state.next.format == format && state.next.tally == nullptr);
    };
    assuming(format, is_plain(update.weight) && is_plain(first) && is_plain(second),
             [&](auto known) { apply_as<decltype(known)>(update, rule); });
}

} // namespace

double sum_squares(Input x, float factor, Index n) {
    // Short float sums, added in double: the rounding error does not grow with n.
    constexpr Index block = 32 * lanes;
    double total = 0;
    for (Index first = 0; first < n; first += block) {
        Floats sums{};
        for_each_vector(min(block, n - first), [&](Index i, Index count) {
            const Floats values = load(x + (first + i), count) * factor;
            sums += values * values;
        });
        total += sum_of_lanes(sums);
    }
    return total;
}

void adamw(const AdamWStep& step, const Update& update, State mean, State variance) {
    apply(update, mean, variance, [=, gradient = update.gradient](const auto& here, Floats weight) {
        const Floats g = here.get(gradient) * step.gradient_scale;
        const Floats old_mean = here.get(mean.now);
        const Floats m = old_mean + step.one_minus_beta1 * (g - old_mean);
        const Floats v = step.beta2 * here.get(variance.now) + step.one_minus_beta2 * g * g;
        const Floats descent = step.step_size * m / (sqrt(v) * step.inverse_correction + step.epsilon);
        here.set(mean.next, m, 0);
        here.set(variance.next, v, 8);
        return NewWeight{weight * step.decay - descent, weight * (step.decay - 1) - descent};
    });
}

void sgd(const SgdStep& step, const Update& update, State velocity) {
    apply(update, velocity, {}, [=, gradient = update.gradient](const auto& here, Floats weight) {
        Floats direction = here.get(gradient) * step.gradient_scale + step.weight_decay * weight;
        if (velocity.now) {
            const Floats v = step.momentum * here.get(velocity.now) + direction;
            here.set(velocity.next, v, 0);
            direction = step.nesterov ? direction + step.momentum * v : v;
        }
        return NewWeight{weight - step.learning_rate * direction, -step.learning_rate * direction};
    });
}

} // namespace vernier::kernels::VERNIER_ISA
