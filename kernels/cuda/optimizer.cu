// The passes over every parameter. Each is one launch for all of them, whatever their formats.

#include "kernels/cuda/random.h"
#include "kernels/cuda/vector.h"

namespace vernier::kernels::cuda {
namespace {

/// The entry that this block works on.
template <class Entry>
__device__ const Entry& entry_of(const ManyTensors<Entry>& many) {
    Index low = 0;
    for (Index high = many.count; high - low > 1;) {
        const Index middle = (low + high) / 2;
        (many.entries[middle].first_block <= block() ? low : high) = middle;
    }
    return many.entries[low];
}

/// Calls `body(at, count)` for this thread's vectors of its block's share of a tensor.
template <class Entry, class Body>
__device__ __forceinline__ void for_my_vectors(const Entry& entry, Body body) {
    const Index first = (block() - entry.first_block) * Entry::block_elements;
    const Index end = least(first + Entry::block_elements, entry.count);
    for (Index at = first + Index{thread()} * per_vector; at < end; at += Index{block_threads} * per_vector) {
        body(at, end - at);
    }
}

__global__ void sum_squares_in_parts(ManyTensors<SumSquares> many) {
    const SumSquares& p = entry_of(many);
    // As ops::SumSquares::unscaling().
    const float scale = p.loss_scale != nullptr ? *p.loss_scale : 1;
    const float factor = scale > 0x1p100F ? NAN : 1 / scale;
    float sum = 0;
    for_my_vectors(p, [&](Index at, Index count) {
        const Vector x = load(p.x + at, count);
        sum += sum_of(count, [&](int i) { return (x[i] * factor) * (x[i] * factor); });
    });
    const double total = across_block(double{sum}, Sum{});
    if (thread() == 0) {
        p.parts[block() - p.first_block] = total;
    }
}

/// A block takes a tensor.
__global__ void add_up_parts(ManyTensors<SumSquares> many) {
    const SumSquares& p = many.entries[block()];
    double sum = 0;
    for (Index i = thread(); i < ceil_div(p.count, SumSquares::block_elements); i += block_threads) {
        sum += p.parts[i];
    }
    sum = across_block(sum, Sum{});
    if (thread() == 0) {
        *p.sum = static_cast<float>(sum);
    }
}

/// Adds 16 random bits below the last place that the format keeps, and cuts them off.
__device__ float round_stochastically(Format format, float x, std::uint32_t random) {
    if (is_nan(x) || size_of(format) != 2) {
        return x;
    }
    if (format == Format::BF16) {
        return __uint_as_float((__float_as_uint(x) + random) & 0xFFFF0000U);
    }
    // The offset moves a subnormal number into the binade that has the same spacing.
    constexpr float least_normal = 0x1p-14F;
    const float offset = fabsf(x) < least_normal ? least_normal : 0;
    return copysignf(__uint_as_float((__float_as_uint(fabsf(x) + offset) + (random >> 3U)) & 0xFFFFE000U) - offset, x);
}

/// One element's state. The rule of an optimizer moves it on, and returns the change that it meant for the weight.
struct Element {
    float weight, first_moment, second_moment;
};

class AdamWRule {
public:
    __device__ explicit AdamWRule(const AdamW& p)
        : decay_(*p.learning_rate * p.weight_decay),
          step_size_(*p.learning_rate / correction(p.log_beta1, *p.step)),
          inverse_correction_(1 / sqrtf(correction(p.log_beta2, *p.step))),
          one_minus_beta1_(p.one_minus_beta1),
          one_minus_beta2_(p.one_minus_beta2),
          beta2_(p.beta2),
          epsilon_(p.epsilon) {}

    __device__ float operator()(Element& e, float gradient) const {
        e.first_moment += one_minus_beta1_ * (gradient - e.first_moment);
        e.second_moment = beta2_ * e.second_moment + one_minus_beta2_ * gradient * gradient;
        const float descent = step_size_ * e.first_moment / (sqrtf(e.second_moment) * inverse_correction_ + epsilon_);
        const float change = -e.weight * decay_ - descent;
        e.weight = e.weight * (1 - decay_) - descent;
        return change;
    }

private:
    /// 1 - beta^step
    __device__ static float correction(float log_beta, std::int32_t step) {
        return -expm1f(static_cast<float>(step) * log_beta);
    }

    float decay_, step_size_, inverse_correction_, one_minus_beta1_, one_minus_beta2_, beta2_, epsilon_;
};

class SgdRule {
public:
    __device__ explicit SgdRule(const Sgd& p)
        : rate_(*p.learning_rate), weight_decay_(p.weight_decay), momentum_(p.momentum), nesterov_(p.nesterov) {}

    __device__ float operator()(Element& e, float gradient) const {
        const float direction = gradient + weight_decay_ * e.weight;
        e.first_moment = momentum_ * e.first_moment + direction;
        const float change = -rate_ * (nesterov_ ? direction + momentum_ * e.first_moment : e.first_moment);
        e.weight += change;
        return change;
    }

private:
    float rate_, weight_decay_, momentum_;
    bool nesterov_;
};

/// One vector of an update: it loads and stores the optimizer's tensors at one place.
struct Site {
    Index at, count;
    bool stochastic;
    std::uint64_t key;

    [[nodiscard]] __device__ Vector get(const Address& tensor) const {
        return tensor ? load(tensor + at, count) : Vector{};
    }

    /// `shift` says which bits of the random words to use. Returns what was handed to the store.
    __device__ Vector set(const Address& tensor, Vector v, unsigned shift) const {
        if (stochastic) {
            v = vector_of([&](int i) {
                return round_stochastically(tensor.format, v[i], random_word(key, at + i) >> shift & 0xFFFFU);
            });
        }
        store(tensor + at, v, count);
        return v;
    }
};

/// Unscales and clips by the one factor, moves the moments and the weight, and refreshes the low-precision copy, all in
/// one pass. A skipped step stores what it loaded, which any format holds exactly.
template <class Entry, class Rule>
__global__ void __launch_bounds__(block_threads, 2) update(ManyTensors<Entry> many) {
    const Entry& p = entry_of(many);
    const Rule rule(p);
    const float gradient_scale = *p.gradient_scale;
    const bool taken = !is_nan(gradient_scale);
    const std::uint64_t key = key_of(p.dither);
    for_my_vectors(p, [&](Index at, Index count) {
        const Site here{at, count, taken && p.dither.key != nullptr, key};
        const Vector gradient = here.get(p.gradient);
        const Vector old = here.get(p.weight.now);
        Vector first = here.get(p.moments[0].now);
        Vector second = here.get(p.moments[1].now);
        Vector weight = old;
        Vector change{};
        if (taken) {
            unrolled<per_vector>([&](int i) {
                Element e{old[i], first[i], second[i]};
                change.at[i] = rule(e, gradient[i] * gradient_scale);
                weight.at[i] = e.weight;
                first.at[i] = e.first_moment;
                second.at[i] = e.second_moment;
            });
        }
        here.set(p.moments[0].next, first, 0);
        here.set(p.moments[1].next, second, 8);
        store(p.low_precision_copy + at, weight, count);
        weight = here.set(p.weight.next, weight, 16);
        if (Tally* tally = p.weight.next.tally) {
            const auto is_lost = [&](int i) { return rounded(p.weight.next.format, weight[i]) == old[i]; };
            add_to(tally->updates, sum_of(count, [&](int i) { return change[i] != 0 ? 1.0F : 0.0F; }));
            add_to(tally->rounded_away,
                   sum_of(count, [&](int i) { return change[i] != 0 && is_lost(i) ? 1.0F : 0.0F; }));
        }
    });
}

} // namespace

template <>
void enqueue(const ManyTensors<SumSquares>& arguments, cudaStream_t stream) {
    launch(sum_squares_in_parts, {arguments.blocks, block_threads, reduction_bytes}, stream, arguments);
    launch(add_up_parts, {arguments.count, block_threads, reduction_bytes}, stream, arguments);
}

template <>
void enqueue(const ManyTensors<AdamW>& arguments, cudaStream_t stream) {
    launch(update<AdamW, AdamWRule>, {arguments.blocks}, stream, arguments);
}

template <>
void enqueue(const ManyTensors<Sgd>& arguments, cudaStream_t stream) {
    launch(update<Sgd, SgdRule>, {arguments.blocks}, stream, arguments);
}

} // namespace vernier::kernels::cuda
