// Causal attention, a strip of queries at a time. Only that strip's scores exist, so scratch memory grows with the
// sequence length and not with its square. The backward pass rebuilds each strip from the saved log-sum-exp.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

constexpr Index strip_rows = 8 * tile_rows;

/// Hands out consecutive parts of the scratch memory.
class Scratch {
public:
    explicit Scratch(float* memory) : next_(memory) {}

    float* take(Index floats) {
        float* part = next_;
        next_ += round_up(floats, lanes);
        return part;
    }

    Panels pack(const Operand& matrix, Index rows, Index columns) {
        return pack_panels(matrix, rows, columns, take(panel_floats(rows, columns)));
    }

private:
    float* next_;
};

/// Some consecutive queries, and the keys that any of them sees, starting on a panel boundary.
struct Strip {
    Index first_query;
    Index queries;
    Index first_key;
    Index keys;
};

Index first_visible_key(const AttentionHead& head, Index query) {
    const Index earlier = min(query, head.window - 1);
    return query - (head.positions != nullptr ? min(max(head.positions[query], 0), earlier) : earlier);
}

Strip strip_at(const AttentionHead& head, Index first_query) {
    const Index queries = min(strip_rows, head.tokens - first_query);
    Index earliest = first_query;
    for (Index query = first_query; query < first_query + queries; ++query) {
        earliest = min(earliest, first_visible_key(head, query));
    }
    const Index first_key = earliest / tile_columns * tile_columns;
    return {first_query, queries, first_key, first_query + queries - first_key};
}

/// The part of a strip's row that its query sees.
struct Visible {
    Index first_key;
    Index offset; ///< Within the row.
    Index count;
};

Visible visible(const AttentionHead& head, const Strip& strip, Index query) {
    const Index first_key = first_visible_key(head, query);
    return {first_key, first_key - strip.first_key, query + 1 - first_key};
}

void clear(float* values, Index n) {
    std::memset(values, 0, n * sizeof(float));
}

void clear_hidden(float* row, const Strip& strip, const Visible& seen) {
    clear(row, seen.offset);
    clear(row + seen.offset + seen.count, strip.keys - seen.offset - seen.count);
}

/// Odd in vectors, so that the rows of a strip do not compete for the same cache sets.
Index score_stride(Index tokens) {
    return (ceil_div(tokens, lanes) | 1) * lanes;
}

Floats keep_factors(const AttentionHead& head, const RowMask& mask, Index first_key) {
    return head.dropout.threshold == 0 ? splat(1) : mask.factors(first_key);
}

/// Turns one query's products into weights, and returns the log-sum-exp of its scores.
float softmax_row(const AttentionHead& head, Index query, const Visible& seen, float* row) {
    make_scores(head.scale, head.softcap, row, seen.count);
    const float peak = largest(row, seen.count);
    Floats sums{};
    for_each_vector(seen.count, [&](Index i, Index count) {
        const Floats e = first_lanes(exp(load(row + i, count) - peak), count);
        sums += e;
        store(row + i, e, count);
    });
    const float total = sum_of_lanes(sums);
    const float share = 1.0F / total;
    const RowMask mask(head.dropout, head.first_dropout_row + query);
    for_each_vector(seen.count, [&](Index i, Index count) {
        const Floats weights = load(row + i, count) * share * keep_factors(head, mask, seen.first_key + i);
        store(row + i, rounded(head.rounding, weights), count);
    });
    return peak + __builtin_logf(total);
}

float dot(Input a, Input b, Index n) {
    Floats sums{};
    for_each_vector(n, [&](Index i, Index count) { sums += load(a + i, count) * load(b + i, count); });
    return sum_of_lanes(sums);
}

/// Turns one query's products into weights, and the weights' gradients into those of the products.
void softmax_backward_row(const AttentionHead& head, const AttentionGradients& gradients, Index query,
                          const Visible& seen, float* row, float* d_row) {
    const Index at = query * head.q_stride;
    const float expected = dot(gradients.out + at, gradients.d_out + at, head.head_dim);
    const float log_sum_exp = gradients.log_sum_exp[query];
    const float scale = head.scale;
    const float inverse_cap = head.softcap > 0 ? 1 / head.softcap : 0;
    make_scores(head.scale, head.softcap, row, seen.count);
    const RowMask mask(head.dropout, head.first_dropout_row + query);
    for_each_vector(seen.count, [&](Index i, Index count) {
        const Floats scores = load(row + i, count);
        const Floats p = exp(scores - log_sum_exp);
        const Floats slope = scale * (1.0F - (scores * inverse_cap) * (scores * inverse_cap));
        const Floats keep = keep_factors(head, mask, seen.first_key + i);
        store(row + i, rounded(head.rounding, p * keep), count);
        store(d_row + i, rounded(head.rounding, p * (load(d_row + i, count) * keep - expected) * slope), count);
    });
}

/// One of the head's tensors as a [tokens, head_dim] matrix.
Operand by_token(const AttentionHead& head, Input values, Index stride) {
    return {values, stride, 1, values.format == head.rounding ? Format::F32 : head.rounding};
}

Operand transposed(const Operand& matrix) {
    return {matrix.values, matrix.column_stride, matrix.row_stride, matrix.rounding};
}

void store_rows(const float* from, Index rows, Index columns, Output to, Index stride) {
    for (Index row = 0; row < rows; ++row) {
        copy(from + row * columns, to + row * stride, columns);
    }
}

} // namespace

Index attention_scratch_floats(Index tokens, Index head_dim, bool backward) {
    const Index across = panel_floats(head_dim, tokens);
    const Index straight = panel_floats(tokens, head_dim);
    const Index scores = strip_rows * score_stride(tokens);
    const Index staged = round_up(strip_rows * head_dim, lanes);
    const Index sums = round_up(tokens * head_dim, lanes);
    return staged + (backward ? 2 * across + 3 * straight + 2 * scores + 2 * sums : across + straight + scores);
}

void attention(const AttentionHead& head, Output out, float* log_sum_exp, float* scratch) {
    const Index d = head.head_dim;
    const Index stride = score_stride(head.tokens);
    const Operand q = by_token(head, head.q, head.q_stride);
    Scratch memory(scratch);
    const Panels keys_t = memory.pack(transposed(by_token(head, head.k, head.kv_stride)), d, head.tokens);
    const Panels values = memory.pack(by_token(head, head.v, head.kv_stride), head.tokens, d);
    float* scores = memory.take(strip_rows * stride);
    float* staged = memory.take(strip_rows * d); // A strip in fp32, on its way in or out.

    for (Index first = 0; first < head.tokens; first += strip_rows) {
        const Strip strip = strip_at(head, first);
        multiply(widened(q.from(first, 0), strip.queries, d, staged, d), keys_t.from(0, strip.first_key), strip.queries,
                 strip.keys, d, {scores, stride});
        for (Index r = 0; r < strip.queries; ++r) {
            const Visible seen = visible(head, strip, first + r);
            log_sum_exp[first + r] = softmax_row(head, first + r, seen, scores + r * stride + seen.offset);
            clear_hidden(scores + r * stride, strip, seen);
        }
        multiply({scores, stride, 1}, values.from(strip.first_key, 0), strip.queries, d, strip.keys, {staged, d});
        store_rows(staged, strip.queries, d, out + first * head.q_stride, head.q_stride);
    }
}

void attention_backward(const AttentionHead& head, const AttentionGradients& gradients, float* scratch) {
    const Index d = head.head_dim;
    const Index stride = score_stride(head.tokens);
    const Operand q = by_token(head, head.q, head.q_stride);
    const Operand k = by_token(head, head.k, head.kv_stride);
    const Operand dy = by_token(head, gradients.d_out, head.q_stride);
    Scratch memory(scratch);
    const Panels keys_t = memory.pack(transposed(k), d, head.tokens);
    const Panels values_t = memory.pack(transposed(by_token(head, head.v, head.kv_stride)), d, head.tokens);
    const Panels keys = memory.pack(k, head.tokens, d);
    const Panels queries = memory.pack(q, head.tokens, d);
    const Panels d_out = memory.pack(dy, head.tokens, d);
    float* scores = memory.take(strip_rows * stride);
    float* d_scores = memory.take(strip_rows * stride);
    float* staged = memory.take(strip_rows * d);
    float* key_sums = memory.take(head.tokens * d);
    float* value_sums = memory.take(head.tokens * d);

    clear(key_sums, head.tokens * d);
    clear(value_sums, head.tokens * d);
    for (Index first = 0; first < head.tokens; first += strip_rows) {
        const Strip strip = strip_at(head, first);
        multiply(widened(q.from(first, 0), strip.queries, d, staged, d), keys_t.from(0, strip.first_key), strip.queries,
                 strip.keys, d, {scores, stride});
        multiply(widened(dy.from(first, 0), strip.queries, d, staged, d), values_t.from(0, strip.first_key),
                 strip.queries, strip.keys, d, {d_scores, stride});
        for (Index r = 0; r < strip.queries; ++r) {
            const Visible seen = visible(head, strip, first + r);
            float* row = scores + r * stride;
            float* d_row = d_scores + r * stride;
            softmax_backward_row(head, gradients, first + r, seen, row + seen.offset, d_row + seen.offset);
            clear_hidden(row, strip, seen);
            clear_hidden(d_row, strip, seen);
        }
        float* dk = key_sums + strip.first_key * d;
        float* dv = value_sums + strip.first_key * d;
        multiply({d_scores, stride, 1}, keys.from(strip.first_key, 0), strip.queries, d, strip.keys, {staged, d});
        store_rows(staged, strip.queries, d, gradients.dq + first * head.q_stride, head.q_stride);
        multiply({d_scores, 1, stride}, queries.from(first, 0), strip.keys, d, strip.queries, {dk, d, dk});
        multiply({scores, 1, stride}, d_out.from(first, 0), strip.keys, d, strip.queries, {dv, d, dv});
    }
    store_rows(key_sums, head.tokens, d, gradients.dk, gradients.dkv_stride);
    store_rows(value_sums, head.tokens, d, gradients.dv, gradients.dkv_stride);
}

} // namespace vernier::kernels::VERNIER_ISA
