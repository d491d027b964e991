// Attention of a few queries over keys that lie in several places, a block of keys at a time. Each query keeps a
// running peak and total of its softmax, so scratch memory does not grow with the context.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// Attention's scores, from products. A pass of its own, because a fused multiply-add would subtract the peak, which is
/// rounded, from a score that is not, and among huge scores that difference alone can overflow the exponential.
[[gnu::noinline]] void make_scores(float scale, float cap, float* row, Index n) {
    if (cap > 0) {
        for_each_vector(
            n, [=](Index i, Index count) { store(row + i, tanh(load(row + i, count) * (scale / cap)) * cap, count); });
    } else {
        for_each_vector(n, [=](Index i, Index count) { store(row + i, load(row + i, count) * scale, count); });
    }
}

constexpr Index block_keys = 256;
constexpr Blocking whole_block{block_keys, block_keys, tile_rows};

Operand by_token(const CachedHead& head, Input values, Index stride) {
    return {values, stride, 1, values.format == head.rounding ? Format::F32 : head.rounding};
}

Gemm queries_times_keys(const CachedHead& head, const KeyRun& block, float* scores) {
    return {.m = head.queries,
            .n = block.count,
            .k = head.head_dim,
            .a = by_token(head, head.q, head.q_stride),
            .b = transposed(by_token(head, block.k, block.stride)),
            .c = scores,
            .c_stride = block_keys,
            .blocking = whole_block};
}

Gemm weights_times_values(const CachedHead& head, const KeyRun& block, const float* weights, float* sums) {
    return {.m = head.queries,
            .n = head.head_dim,
            .k = block.count,
            .a = {weights, block_keys, 1},
            .b = by_token(head, block.v, block.stride),
            .c = sums,
            .c_stride = head.head_dim,
            .addend = sums,
            .blocking = whole_block};
}

/// Where the parts of the scratch memory start.
struct Layout {
    Index sums, peaks, totals, products;

    explicit Layout(const CachedHead& head)
        : sums(head.queries * block_keys),
          peaks(sums + round_up(head.queries * head.head_dim, lanes)),
          totals(peaks + round_up(head.queries, lanes)),
          products(totals + round_up(head.queries, lanes)) {}
};

void scale_by(float factor, const float* x, Output y, Index n) {
    for_each_vector(n, [=](Index i, Index count) { store(y + i, load(x + i, count) * factor, count); });
}

class RunningSoftmax {
public:
    RunningSoftmax(const CachedHead& head, const Layout& layout, float* scratch)
        : head_(&head),
          scores_(scratch),
          sums_(scratch + layout.sums),
          peaks_(scratch + layout.peaks),
          totals_(scratch + layout.totals),
          products_(scratch + layout.products) {
        std::memset(sums_, 0, (layout.products - layout.sums) * sizeof(float));
        for (Index query = 0; query < head.queries; ++query) {
            peaks_[query] = -infinity;
        }
    }

    void add(const KeyRun& block) {
        const auto product = head_->queries == 1 ? matvec : gemm;
        product(queries_times_keys(*head_, block, scores_), products_);
        for (Index query = 0; query < head_->queries; ++query) {
            const Index position = head_->first_position + query;
            const Index first_seen = min(position, max(0, position + 1 - head_->window));
            const Index first = min(block.count, max(0, first_seen - block.first_position));
            const Index end = min(block.count, max(first, position + 1 - block.first_position));
            float* row = scores_ + query * block_keys;
            std::memset(row, 0, first * sizeof(float));
            std::memset(row + end, 0, (block.count - end) * sizeof(float));
            if (first < end) {
                weigh(query, row + first, end - first);
            }
        }
        product(weights_times_values(*head_, block, scores_, sums_), products_);
    }

    void finish(Output out) const {
        for (Index query = 0; query < head_->queries; ++query) {
            scale_by(1 / totals_[query], sums_ + query * head_->head_dim, out + query * head_->q_stride,
                     head_->head_dim);
        }
    }

private:
    /// Turns products into weights against the query's new peak, and restates its earlier sums against that too.
    void weigh(Index query, float* row, Index n) {
        make_scores(head_->scale, head_->softcap, row, n);
        const float peak = max(splat(peaks_[query]), splat(largest(row, n)))[0];
        const float kept = exp(splat(peaks_[query] - peak))[0];
        Floats total{};
        for_each_vector(n, [&, rounding = head_->rounding](Index i, Index count) {
            const Floats weights = first_lanes(exp(load(row + i, count) - peak), count);
            total += weights;
            store(row + i, rounded(rounding, weights), count);
        });
        float* sums = sums_ + query * head_->head_dim;
        scale_by(kept, sums, sums, head_->head_dim);
        totals_[query] = totals_[query] * kept + sum_of_lanes(total);
        peaks_[query] = peak;
    }

    const CachedHead* head_;
    float* scores_;
    float* sums_;
    float* peaks_;
    float* totals_;
    float* products_;
};

} // namespace

Index cached_attention_scratch_floats(const CachedHead& head) {
    const KeyRun block{.count = block_keys};
    const Gemm products[] = {queries_times_keys(head, block, nullptr),
                             weights_times_values(head, block, nullptr, nullptr)};
    Index most = 0;
    for (const Gemm& product : products) {
        most = max(most, max(matvec_scratch_floats(product), head.queries > 1 ? gemm_scratch_floats(product) : 0));
    }
    return Layout(head).products + most;
}

void cached_attention(const CachedHead& head, Output out, float* scratch) {
    RunningSoftmax softmax(head, Layout(head), scratch);
    for (const KeyRun& run : head.runs) {
        for (Index key = 0; key < run.count; key += block_keys) {
            softmax.add({run.k + key * run.stride, run.v + key * run.stride, run.stride, run.first_position + key,
                         min(block_keys, run.count - key)});
        }
    }
    softmax.finish(out);
}

} // namespace vernier::kernels::VERNIER_ISA
