#include "kernels/cuda/math.h"
#include "kernels/cuda/vector.h"

#include <algorithm>
#include <cfloat>

namespace vernier::kernels::cuda {
namespace {

constexpr int most_threads = 512;

/// The sum of e^(logit - peak) over a row.
struct Softmax {
    float peak;
    float total;
};

/// One pass: each thread rescales its sum whenever its own peak rises.
__device__ Softmax softmax_of(const Address& row, Index classes, float softcap, float coldness = 1) {
    float peak = -FLT_MAX;
    float total = 0;
    for (Index column = Index{thread()} * per_vector; column < classes; column += Index{threads()} * per_vector) {
        const Index count = classes - column;
        const Vector logits = load(row + column, count);
        const Vector x = vector_of([&](int i) { return soft_capped(logits[i], softcap).value * coldness; });
        const float before = peak;
        unrolled<per_vector>([&](int i) { peak = i < count ? fmaxf(peak, x[i]) : peak; });
        total = total * fast_exp(before - peak) + sum_of(count, [&](int i) { return fast_exp(x[i] - peak); });
    }
    const float highest = across_block(peak, Max{});
    return {highest, across_block(total * fast_exp(peak - highest), Sum{})};
}

/// A block takes a row.
__global__ void __launch_bounds__(most_threads) cross_entropy(CrossEntropy p) {
    const Index row = block();
    const Index target = p.targets[row];
    const bool counts = target >= 0;
    // Read before the barriers, after which the gradient may be written over it.
    const float target_logit = counts ? soft_capped(load(p.logits.at(row, target), 1)[0], p.softcap).value : 0;
    const Softmax softmax = softmax_of(p.logits.at(row, 0), counts ? p.logits.columns : 0, p.softcap);
    if (thread() == 0 && p.losses != nullptr) {
        p.losses[row] = counts ? logf(softmax.total) + (softmax.peak - target_logit) : 0;
    }
    if (!p.d_logits.values) {
        return;
    }
    const float weight = load(p.weight + (p.weighs_rows ? row : 0), 1)[0];
    const float share = weight / softmax.total;
    for (Index column = Index{thread()} * per_vector; column < p.d_logits.columns;
         column += Index{threads()} * per_vector) {
        const Vector x = load_padded(p.logits, row, column);
        const auto gradient = [&](int i) {
            const ValueAndSlope logit = soft_capped(x[i], p.softcap);
            const float slope = fast_exp(logit.value - softmax.peak) * share - (column + i == target ? weight : 0);
            return counts && column + i < p.logits.columns ? slope * logit.slope : 0;
        };
        store_any(p.d_logits.at(row, column), vector_of(gradient), p.d_logits.columns - column);
    }
}

/// The distribution of a row of logits, at a temperature.
struct Softened {
    float softcap, coldness, peak, log_total;

    __device__ Softened(const Matrix& logits, Index row, float cap, float temperature)
        : softcap(cap), coldness(1 / temperature) {
        const Softmax softmax = softmax_of(logits.at(row, 0), logits.columns, cap, coldness);
        peak = softmax.peak;
        log_total = logf(softmax.total);
    }

    [[nodiscard]] __device__ float log_prob(float logit) const {
        return __fmul_rn(soft_capped(logit, softcap).value, coldness) - peak - log_total;
    }
};

/// A block takes a row.
__global__ void __launch_bounds__(most_threads) distill(CrossEntropy p) {
    const Index row = block();
    const Index target = p.targets[row];
    const float heat = p.teacher.temperature;
    const float hard = p.teacher.label_weight;
    const float target_logit = target >= 0 ? load(p.logits.at(row, target), 1)[0] : 0;
    const Softened teacher(p.teacher.logits, row, p.teacher.softcap, heat);
    const Softened student(p.logits, row, p.softcap, heat);
    const Softened plain = hard > 0 && heat != 1 ? Softened(p.logits, row, p.softcap, 1) : student;
    const Index width = p.d_logits.values ? p.d_logits.columns : p.logits.columns;
    float divergence = 0;
    for (Index column = Index{thread()} * per_vector; column < width; column += Index{threads()} * per_vector) {
        const Vector x = load_padded(p.logits, row, column);
        const Vector taught = load_padded(p.teacher.logits, row, column);
        const Index shared = p.teacher.logits.columns - column;
        const Vector wanted = vector_of([&](int i) { return i < shared ? fast_exp(teacher.log_prob(taught[i])) : 0; });
        divergence +=
            sum_of(shared, [&](int i) { return wanted[i] * (teacher.log_prob(taught[i]) - student.log_prob(x[i])); });
        const auto gradient = [&](int i) {
            const float slope = (1 - hard) * heat * (fast_exp(student.log_prob(x[i])) - wanted[i]) +
                                hard * (fast_exp(plain.log_prob(x[i])) - (column + i == target ? 1.0F : 0.0F));
            return target >= 0 && column + i < p.logits.columns
                       ? load(p.weight, 1)[0] * slope * soft_capped(x[i], p.softcap).slope
                       : 0;
        };
        if (p.d_logits.values) {
            store_any(p.d_logits.at(row, column), vector_of(gradient), width - column);
        }
    }
    divergence = across_block(divergence, Sum{});
    if (thread() == 0 && p.losses != nullptr) {
        p.losses[row] = target >= 0 ? (1 - hard) * heat * heat * divergence - hard * plain.log_prob(target_logit) : 0;
    }
}

__global__ void total(Total p) {
    double sum = 0;
    for (Index i = thread(); i < p.count; i += block_threads) {
        sum += p.terms[i];
    }
    sum = across_block(sum, Sum{});
    if (thread() == 0) {
        *p.total = static_cast<float>(sum);
    }
}

} // namespace

template <>
void enqueue(const CrossEntropy& arguments, cudaStream_t stream) {
    const Index warps = ceil_div(arguments.logits.columns, Index{2} * warp_columns);
    const auto threads = static_cast<int>(std::min<Index>(warps * warp_size, most_threads));
    launch(arguments.teacher.logits.values ? distill : cross_entropy, {arguments.logits.rows, threads, reduction_bytes},
           stream, arguments);
}

template <>
void enqueue(const Total& arguments, cudaStream_t stream) {
    launch(total, {1, block_threads, reduction_bytes}, stream, arguments);
}

} // namespace vernier::kernels::cuda
