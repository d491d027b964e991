// Causal attention, a strip of queries at a time. Only that strip's scores exist, so scratch memory grows with the
// sequence length and not with its square. The backward pass rebuilds each strip from the saved log-sum-exp.
//
// A strip's scores have a row for each key, so each query has a lane of its own and a softmax sums across no vector.
// Every product skips the tiles that lie wholly above the diagonal.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"
#include "kernels/cpu/panels.h"
#include "kernels/cpu/random.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// Hands out consecutive parts of the scratch memory, as row-major matrices.
class Scratch {
public:
    explicit Scratch(float* memory) : next_(memory) {}

    static Index floats(Index rows, Index columns) { return rows * stride_for(columns); }

    Panels take(Index rows, Index columns) {
        const Panels part = Panels::side_by_side(next_, stride_for(columns));
        next_ += floats(rows, columns);
        return part;
    }

private:
    /// Short rows fill the cache evenly as they are.
    static Index stride_for(Index columns) { return columns < 64 ? round_up(columns, 16) : padded_stride(columns); }

    float* next_;
};

Matrix by_rows(const Panels& matrix, Index row, Index column) {
    return {matrix.at(row, column), matrix.row_stride, 1};
}

/// The transpose of the part that starts at this element.
Matrix by_columns(const Panels& matrix, Index row, Index column) {
    return {matrix.at(row, column), 1, matrix.row_stride};
}

/// One of the head's tensors as a [tokens, head_dim] matrix.
Operand by_token(const AttentionHead& head, Input values, Index stride) {
    return {values, stride, 1, values.format == head.rounding ? Format::F32 : head.rounding};
}

void store_rows(const Panels& from, Index rows, Index columns, Output to, Index stride) {
    assuming(to.format, to.tally == nullptr, [&](auto known) {
        for (Index row = 0; row < rows; ++row) {
            for_each_vector(columns, [&](Index i, Index count) {
                store(known(to) + (row * stride + i), load(from.at(row, i)), count);
            });
        }
    });
}

Index first_visible_key(const AttentionHead& head, Index query) {
    return max(query + 1 - head.window, 0);
}

/// Some consecutive queries, and the products over the keys that any of them sees. A matrix of scores has a row for
/// each key of the sequence, and a column for each of these queries.
struct Strip {
    Index first;
    Index queries;
    Index first_key;
    Index head_dim;

    Strip(const AttentionHead& head, Index first_query)
        : first(first_query),
          queries(min(head.strip, head.tokens - first)),
          first_key(first_visible_key(head, first)),
          head_dim(head.head_dim) {}

    [[nodiscard]] Index end() const { return first + queries; }
    /// The first column that sees a key, or any later one.
    [[nodiscard]] Index column_seeing(Index key) const { return max(key - first, 0); }

    /// scores = keys x queries^T
    void score(const Panels& keys, const Panels& queries_t, const Panels& scores) const {
        for (Index key = first_key; key < end(); key += tile_rows) {
            const Index column = column_seeing(key) / lanes * lanes;
            multiply(by_rows(keys, key, 0), queries_t.from(0, column), min(tile_rows, end() - key), queries - column,
                     head_dim, {scores.at(key, column), scores.row_stride});
        }
    }

    /// result = weights^T x values, a row for each query.
    void sum_over_keys(const Panels& weights, const Panels& values, const Panels& result) const {
        for (Index column = 0; column < queries; column += tile_rows) {
            const Index rows = min(tile_rows, queries - column);
            multiply(by_columns(weights, first_key, column), values.from(first_key, 0), rows, head_dim,
                     first + column + rows - first_key, {result.at(column, 0), result.row_stride});
        }
    }

    /// sums += weights x rows, a row for each key.
    void add_over_queries(const Panels& weights, const Panels& rows, const Panels& sums) const {
        for (Index key = first_key; key < end(); key += tile_rows) {
            const Index column = column_seeing(key);
            multiply(by_rows(weights, key, column), rows.from(column, 0), min(tile_rows, end() - key), head_dim,
                     queries - column, {sums.at(key, 0), sums.row_stride, sums.at(key, 0)});
        }
    }
};

/// A vector's worth of a strip's queries.
class Group {
public:
    Group(const AttentionHead& head, const Strip& strip, Index column)
        : column_(column),
          count_(min(lanes, strip.queries - column)),
          first_key_(strip.first_key),
          // A tile that crosses the diagonal reads a few scores beyond it, so those must be zero.
          end_key_(min(strip.first + column + count_ + tile_rows - 1, strip.end())),
          first_dropout_column_(head.first_dropout_column),
          scale_(head.scale),
          cap_(head.softcap),
          mask_(head.dropout, head.first_dropout_row + strip.first + column) {
        for (Index lane = 0; lane < count_; ++lane) {
            const Index query = strip.first + column + lane;
            earliest_[lane] = static_cast<std::uint32_t>(first_visible_key(head, query));
            visible_[lane] = static_cast<std::uint32_t>(query + 1) - earliest_[lane];
        }
    }

    [[nodiscard]] Index count() const { return count_; }
    [[nodiscard]] Integers sees(Index key) const { return static_cast<std::uint32_t>(key) - earliest_ < visible_; }
    [[nodiscard]] Floats keep_factors(Index key) const { return mask_.factors(first_dropout_column_ + key); }

    /// A score is rounded before anything is subtracted from it. A fused multiply-add would subtract the peak, which is
    /// rounded, from a score that is not, and among huge scores that difference alone can overflow the exponential.
    [[nodiscard]] ValueAndSlope score(Floats product) const {
        const ValueAndSlope capped = soft_capped(product * scale_, cap_);
        return {opaque(capped.value), capped.slope * scale_};
    }

    /// Calls `body(key, offset)` for each key, where `offset` finds its vector in a matrix of scores.
    template <class Body>
    [[gnu::always_inline]] void for_each_key(const Panels& scores, Body body) const {
        for (Index key = first_key_; key < end_key_; ++key) {
            body(key, key * scores.row_stride + column_);
        }
    }

private:
    Index column_, count_, first_key_, end_key_, first_dropout_column_;
    float scale_, cap_;
    ColumnMask mask_;
    Words earliest_{};
    Words visible_{}; ///< How many keys from there on.
};

/// Turns products into weights, and returns the log-sum-exp of the scores.
[[gnu::flatten]] void softmax(const Group group, const Format rounding, const Panels scores, float* log_sum_exp) {
    float* x = scores.data;
    Floats peak = splat(-infinity);
    group.for_each_key(scores, [&](Index key, Index at) {
        const Floats score = group.sees(key) ? group.score(load(x + at)).value : splat(-infinity);
        peak = max(peak, score);
        store(x + at, score);
    });
    Floats total{};
    group.for_each_key(scores, [&](Index /*key*/, Index at) {
        const Floats e = exp(load(x + at) - peak);
        total += e;
        store(x + at, e);
    });
    const Floats share = 1.0F / total;
    group.for_each_key(scores, [&](Index key, Index at) {
        store(x + at, rounded(rounding, load(x + at) * share * group.keep_factors(key)));
    });
    for (Index lane = 0; lane < group.count(); ++lane) {
        log_sum_exp[lane] = peak[lane] + __builtin_logf(total[lane]);
    }
}

/// Turns products into weights, and the weights' gradients into those of the products.
[[gnu::flatten]] void softmax_backward(const Group group, const Format rounding, const Floats log_sum_exp,
                                       const Floats expected, const Panels scores, float* d_scores) {
    group.for_each_key(scores, [&](Index key, Index at) {
        const ValueAndSlope score = group.score(load(scores.data + at));
        const Floats p = exp(score.value - log_sum_exp);
        const Floats keep = group.keep_factors(key);
        const Floats d_product = p * (load(d_scores + at) * keep - expected) * score.slope;
        store(scores.data + at, group.sees(key) ? rounded(rounding, p * keep) : Floats{});
        store(d_scores + at, group.sees(key) ? rounded(rounding, d_product) : Floats{});
    });
}

/// The mean gradient of each query's weights under its softmax, which is its output times that output's gradient.
Floats expected_gradients(const AttentionHead& head, const AttentionGradients& gradients, Index first, Index count) {
    Floats sums[lanes] = {};
    for (Index lane = 0; lane < count; ++lane) {
        const Index at = (first + lane) * head.q_stride;
        for_each_vector(head.head_dim, [&](Index i, Index n) {
            sums[lane] += load(gradients.out + (at + i), n) * load(gradients.d_out + (at + i), n);
        });
    }
    transpose(sums);
    Floats total{};
    for (const Floats part : sums) {
        total += part;
    }
    return total;
}

} // namespace

Index attention_scratch_floats(Index tokens, Index head_dim, Index strip, bool backward) {
    const Index queries = min(strip, tokens);
    const Index by_key = Scratch::floats(tokens, head_dim);
    const Index by_query = Scratch::floats(queries, head_dim);
    const Index across = Scratch::floats(head_dim, queries) + Scratch::floats(tokens, queries);
    return backward ? 4 * by_key + by_query + 2 * across : 2 * by_key + by_query + across;
}

void attention(const AttentionHead& head, Output out, float* log_sum_exp, float* scratch) {
    const Index d = head.head_dim;
    const Index most = min(head.strip, head.tokens);
    const Operand q = by_token(head, head.q, head.q_stride);
    Scratch memory(scratch);
    const Panels keys = memory.take(head.tokens, d);
    const Panels values = memory.take(head.tokens, d);
    const Panels queries_t = memory.take(d, most);
    const Panels scores = memory.take(head.tokens, most);
    const Panels staged = memory.take(most, d);

    pack(by_token(head, head.k, head.kv_stride), head.tokens, d, keys);
    pack(by_token(head, head.v, head.kv_stride), head.tokens, d, values);
    for (Index first = 0; first < head.tokens; first += head.strip) {
        const Strip strip(head, first);
        pack(transposed(q.from(first, 0)), d, strip.queries, queries_t);
        strip.score(keys, queries_t, scores);
        for (Index column = 0; column < strip.queries; column += lanes) {
            softmax({head, strip, column}, head.rounding, scores, log_sum_exp + first + column);
        }
        strip.sum_over_keys(scores, values, staged);
        store_rows(staged, strip.queries, d, out + first * head.q_stride, head.q_stride);
    }
}

void attention_backward(const AttentionHead& head, const AttentionGradients& gradients, float* scratch) {
    const Index d = head.head_dim;
    const Index most = min(head.strip, head.tokens);
    const Operand q = by_token(head, head.q, head.q_stride);
    const Operand dy = by_token(head, gradients.d_out, head.q_stride);
    Scratch memory(scratch);
    const Panels keys = memory.take(head.tokens, d);
    const Panels values = memory.take(head.tokens, d);
    const Panels d_keys = memory.take(head.tokens, d);
    const Panels d_values = memory.take(head.tokens, d);
    const Panels queries_t = memory.take(d, most);
    const Panels d_out_t = memory.take(d, most);
    const Panels scores = memory.take(head.tokens, most);
    const Panels d_scores = memory.take(head.tokens, most);
    const Panels staged = memory.take(most, d); // A strip in fp32, on its way in or out.

    pack(by_token(head, head.k, head.kv_stride), head.tokens, d, keys);
    pack(by_token(head, head.v, head.kv_stride), head.tokens, d, values);
    std::memset(d_keys.data, 0, 2 * Scratch::floats(head.tokens, d) * sizeof(float)); // And d_values, which follows.
    for (Index first = 0; first < head.tokens; first += head.strip) {
        const Strip strip(head, first);
        pack(transposed(q.from(first, 0)), d, strip.queries, queries_t);
        pack(transposed(dy.from(first, 0)), d, strip.queries, d_out_t);
        strip.score(keys, queries_t, scores);
        strip.score(values, d_out_t, d_scores);
        for (Index column = 0; column < strip.queries; column += lanes) {
            const Group group(head, strip, column);
            softmax_backward(group, head.rounding, load(gradients.log_sum_exp + first + column, group.count()),
                             expected_gradients(head, gradients, first + column, group.count()), scores, d_scores.data);
        }
        strip.sum_over_keys(d_scores, keys, staged);
        store_rows(staged, strip.queries, d, gradients.dq + first * head.q_stride, head.q_stride);
        pack(q.from(first, 0), strip.queries, d, staged);
        strip.add_over_queries(d_scores, staged, d_keys);
        pack(dy.from(first, 0), strip.queries, d, staged);
        strip.add_over_queries(scores, staged, d_values);
    }
    store_rows(d_keys, head.tokens, d, gradients.dk, gradients.dkv_stride);
    store_rows(d_values, head.tokens, d, gradients.dv, gradients.dkv_stride);
}

} // namespace vernier::kernels::VERNIER_ISA
