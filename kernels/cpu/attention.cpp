// Causal attention in the manner of FlashAttention: a strip of queries meets a chunk of keys at a time, so only their
// scores exist, and stay in the cache. The backward pass rebuilds them from the saved log-sum-exp.
//
// Scores have a row for each key, so each query has a lane of its own and a softmax sums across no vector. For that,
// the output and dq are built up transposed. Chunks that cross the diagonal are short, and skip the queries before
// them.

#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"
#include "kernels/cpu/panels.h"
#include "kernels/cpu/random.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

constexpr Index short_chunk = TokenRange::key_multiple;
constexpr Index long_chunk = 96;

/// Hands out consecutive parts of the scratch memory, as row-major matrices. Without memory it only counts.
class Scratch {
public:
    explicit Scratch(float* memory) : memory_(memory) {}

    [[nodiscard]] Index used() const { return used_; }

    Panels take(Index rows, Index columns) {
        // Short rows fill the cache evenly as they are.
        const Index stride = columns <= 64 ? round_up(columns, 16) : padded_stride(columns);
        used_ += rows * stride;
        return Panels::side_by_side(advanced(memory_, used_ - rows * stride), stride);
    }

private:
    float* memory_;
    Index used_ = 0;
};

struct Sizes {
    Index keys;
    Index head_dim;
    Index strip;
    Unit unit;

    [[nodiscard]] Index cells(Index values) const { return cells_for(values, unit); }
};

/// A name that ends in _t has a row for each place in a head.
struct ForwardBuffers {
    Panels keys, values_t, queries_t, scores, out_t, peaks_and_totals, staged;

    ForwardBuffers(Scratch& memory, const Sizes& size)
        : keys(memory.take(size.keys, size.cells(size.head_dim))),
          values_t(memory.take(size.head_dim, size.cells(size.keys))),
          queries_t(memory.take(size.cells(size.head_dim), size.strip)),
          scores(memory.take(long_chunk, size.strip)),
          out_t(memory.take(size.head_dim, size.strip)),
          peaks_and_totals(memory.take(2, size.strip)),
          staged(memory.take(size.strip, size.head_dim)) {}
};

struct BackwardBuffers {
    Panels keys, values, keys_t, d_keys, d_values;
    Panels queries_t, d_out_t, queries, d_out, dq_t, expected, staged;
    Panels scores, d_scores;
    /// In pairs of queries. Without pairs, they are the two above.
    Panels weights_by_key, d_scores_by_key;

    BackwardBuffers(Scratch& memory, const Sizes& size)
        : keys(memory.take(size.keys, size.cells(size.head_dim))),
          values(memory.take(size.keys, size.cells(size.head_dim))),
          keys_t(memory.take(size.head_dim, size.cells(size.keys))),
          d_keys(memory.take(size.keys, size.head_dim)),
          d_values(memory.take(size.keys, size.head_dim)),
          queries_t(memory.take(size.cells(size.head_dim), size.strip)),
          d_out_t(memory.take(size.cells(size.head_dim), size.strip)),
          queries(memory.take(size.cells(size.strip), size.head_dim)),
          d_out(memory.take(size.cells(size.strip), size.head_dim)),
          dq_t(memory.take(size.head_dim, size.strip)),
          expected(memory.take(1, size.strip)),
          staged(memory.take(size.strip, size.head_dim)),
          scores(memory.take(long_chunk, size.strip)),
          d_scores(memory.take(long_chunk, size.strip)),
          weights_by_key(in_pairs(size.unit) ? memory.take(long_chunk, size.strip / 2) : scores),
          d_scores_by_key(in_pairs(size.unit) ? memory.take(long_chunk, size.strip / 2) : d_scores) {}
};

/// One of the head's tensors as a [tokens, head_dim] matrix, from some token on.
Operand by_token(const AttentionHead& head, Input values, Index stride, Index first) {
    return {values + first * stride, stride, 1, values.format == head.rounding ? Format::F32 : head.rounding};
}

void pack_left(const Operand& a, Index rows, Index depth, const Panels& to, Unit unit) {
    pack_rows(a, rows, depth, to.data, to.row_stride, unit);
}

Matrix left(const Panels& matrix, Index row, Index column) {
    return {matrix.at(row, column), matrix.row_stride};
}

Destination into(const Panels& matrix, Index row, Index column, bool adds) {
    return {matrix.at(row, column), matrix.row_stride, adds ? matrix.at(row, column) : nullptr};
}

void store_rows(const Panels& from, Index rows, Index columns, Output to, Index stride) {
    gemm_finish({.m = rows, .n = columns, .c = to, .c_stride = stride}, from.data, from.row_stride);
}

void store_transposed(const Panels& from, Index rows, Index columns, const Panels& staged, Output to, Index stride) {
    pack({from.data, 1, from.row_stride}, rows, columns, staged);
    store_rows(staged, rows, columns, to, stride);
}

Index first_visible_key(const AttentionHead& head, Index query) {
    return max(query + 1 - head.window, 0);
}

/// Those that some of these queries see.
TokenRange keys_of(const AttentionHead& head, TokenRange queries) {
    return {first_visible_key(head, queries.first) / short_chunk * short_chunk, queries.end};
}

/// Some keys, and the queries of a strip that may see them.
struct Chunk {
    Index first_key;
    Index keys;
    Index column; ///< The first of those queries, within the strip.
    Index columns;
    bool is_first;
};

template <class Body>
void for_each_chunk(const AttentionHead& head, TokenRange strip, TokenRange keys, Body body) {
    const Index first = max(keys.first, keys_of(head, strip).first);
    const Index diagonal = strip.first / short_chunk * short_chunk;
    for (Index key = first, end = 0; key < min(keys.end, strip.end); key = end) {
        end = min(key < diagonal ? min(key + long_chunk, diagonal) : key + short_chunk, min(keys.end, strip.end));
        const Index column = max(key - strip.first, 0);
        body(Chunk{key, end - key, column, strip.end - strip.first - column, key == first});
    }
}

/// A vector's worth of a strip's queries.
class Group {
public:
    Group(const AttentionHead& head, TokenRange strip, Index column)
        : first_dropout_column_(head.first_dropout_column),
          scale_(head.scale),
          cap_(head.softcap),
          mask_(head.dropout, head.first_dropout_row + strip.first + column),
          queries_(lane_numbers() + static_cast<std::uint32_t>(strip.first + column)),
          window_(queries_ < static_cast<std::uint32_t>(strip.end)
                      ? static_cast<std::uint32_t>(min(head.window, head.tokens)) + Words{}
                      : Words{}) {}

    [[nodiscard]] Integers sees(Index key) const { return queries_ - static_cast<std::uint32_t>(key) < window_; }
    [[nodiscard]] Floats keep_factors(Index key) const { return mask_.factors(first_dropout_column_ + key); }

    /// A score is rounded before anything is subtracted from it. A fused multiply-add would subtract the peak, which is
    /// rounded, from a score that is not, and among huge scores that difference alone can overflow the exponential.
    [[nodiscard]] ValueAndSlope score(Floats product) const {
        const ValueAndSlope capped = soft_capped(product * scale_, cap_);
        return {opaque(capped.value), capped.slope * scale_};
    }

private:
    Index first_dropout_column_;
    float scale_, cap_;
    ColumnMask mask_;
    Words queries_;
    Words window_; ///< Zero for a lane with no query.
};

Floats pairs_of(Halves first, Halves second) {
    return from_bits(widen(first) | widen(second) << 16U);
}

void store_narrow(float* to, Halves values) {
    std::memcpy(to, &values, sizeof values);
}

/// Turns a group's products into weights, relative to the largest score so far, and brings its sums to that peak too.
/// Keys go two at a time. One past an odd end is seen by no query.
[[gnu::flatten]] void softmax(const AttentionHead& head, const Group group, const Chunk chunk,
                              const ForwardBuffers& buffers, Index column) {
    float* const x = buffers.scores.at(0, column);
    const Index stride = buffers.scores.row_stride;
    const Index keys = round_up(chunk.keys, 2);
    const Floats old_peak = chunk.is_first ? splat(-__FLT_MAX__) : load(buffers.peaks_and_totals.at(0, column));
    const auto score = [&](Index i) {
        const Floats value =
            group.sees(chunk.first_key + i) ? group.score(load(x + i * stride)).value : splat(-infinity);
        store(x + i * stride, value);
        return value;
    };
    Floats peak = old_peak;
    for (Index i = 0; i < keys; i += 2) {
        peak = max(peak, max(score(i), score(i + 1)));
    }

    const Floats shrink = exp(old_peak - peak);
    Floats total = chunk.is_first ? Floats{} : load(buffers.peaks_and_totals.at(1, column)) * shrink;
    const bool has_pairs = in_pairs(head.unit);
    const Format rounding = head.rounding;
    for (Index i = 0; i < keys; i += 2) {
        Floats first = exp(load(x + i * stride) - peak);
        Floats second = exp(load(x + (i + 1) * stride) - peak);
        total += first + second;
        first *= group.keep_factors(chunk.first_key + i);
        second *= group.keep_factors(chunk.first_key + i + 1);
        if (has_pairs) {
            store(x + i / 2 * stride, pairs_of(to_bf16(first), to_bf16(second)));
        } else {
            store(x + i * stride, rounded(rounding, first));
            store(x + (i + 1) * stride, rounded(rounding, second));
        }
    }
    store(buffers.peaks_and_totals.at(0, column), peak);
    store(buffers.peaks_and_totals.at(1, column), total);
    float* const out = buffers.out_t.at(0, column);
    for (Index i = 0, rows = chunk.is_first ? 0 : head.head_dim; i < rows; ++i) {
        store(out + i * stride, load(out + i * stride) * shrink);
    }
}

void normalize(const ForwardBuffers& buffers, Index queries, Index head_dim, float* log_sum_exp) {
    for_each_vector(queries, [&](Index column, Index count) {
        const Floats peak = load(buffers.peaks_and_totals.at(0, column));
        const Floats total = load(buffers.peaks_and_totals.at(1, column));
        const Floats share = 1.0F / total;
        float* out = buffers.out_t.at(0, column);
        for (Index i = 0; i < head_dim; ++i, out += buffers.out_t.row_stride) {
            store(out, load(out) * share);
        }
        for (Index lane = 0; lane < count; ++lane) {
            log_sum_exp[column + lane] = peak[lane] + __builtin_logf(total[lane]);
        }
    });
}

/// Turns products into weights, and the weights' gradients into those of the products.
[[gnu::flatten]] void softmax_backward(const AttentionHead& head, const Group group, const Chunk chunk,
                                       const BackwardBuffers& buffers, Index column, const Floats log_sum_exp) {
    struct Row {
        Floats weight, d_product;
    };
    float* const x = buffers.scores.at(0, column);
    float* const dx = buffers.d_scores.at(0, column);
    const Index stride = buffers.scores.row_stride;
    const Floats expected = load(buffers.expected.at(0, column));
    const auto row_of = [&](Index i) {
        const ValueAndSlope score = group.score(load(x + i * stride));
        const Floats p = exp(score.value - log_sum_exp);
        const Floats keep = group.keep_factors(chunk.first_key + i);
        const Floats d_product = p * (load(dx + i * stride) * keep - expected) * score.slope;
        const Integers sees = group.sees(chunk.first_key + i);
        return Row{sees ? p * keep : Floats{}, sees ? d_product : Floats{}};
    };
    if (const Format rounding = head.rounding; !in_pairs(head.unit)) {
        for (Index i = 0; i < chunk.keys; ++i) {
            const Row row = row_of(i);
            store(x + i * stride, rounded(rounding, row.weight));
            store(dx + i * stride, rounded(rounding, row.d_product));
        }
        return;
    }
    const auto narrow_row = [&, weights = buffers.weights_by_key.from(0, column / 2),
                             d_products = buffers.d_scores_by_key.from(0, column / 2)](Index i) {
        const Row row = row_of(i);
        const Halves d_product = to_bf16(row.d_product);
        store_narrow(weights.at(i, 0), to_bf16(row.weight));
        store_narrow(d_products.at(i, 0), d_product);
        return d_product;
    };
    for (Index i = 0; i < chunk.keys; i += 2) {
        store(dx + i / 2 * stride, pairs_of(narrow_row(i), narrow_row(i + 1)));
    }
}

/// The mean gradient of each query's weights under its softmax, which is its output times that output's gradient.
Floats expected_gradients(const AttentionHead& head, const AttentionGradients& gradients, Index first, Index count) {
    Floats sums[lanes] = {};
    for (Index lane = 0; lane < count; ++lane) {
        const Index at = (first + lane) * head.out_stride;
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

void load_strip(const AttentionHead& head, const AttentionGradients& gradients, TokenRange strip,
                const BackwardBuffers& buffers) {
    const Index queries = strip.end - strip.first;
    const Operand q = by_token(head, head.q, head.q_stride, strip.first);
    const Operand dy = by_token(head, gradients.d_out, head.out_stride, strip.first);
    if (gradients.dk) {
        pack(q, queries, head.head_dim, buffers.queries, head.unit);
        pack(dy, queries, head.head_dim, buffers.d_out, head.unit);
    }
    pack(transposed(q), head.head_dim, queries, buffers.queries_t, head.unit);
    pack(transposed(dy), head.head_dim, queries, buffers.d_out_t, head.unit);
    for (Index column = 0; column < queries; column += lanes) {
        store(buffers.expected.at(0, column),
              expected_gradients(head, gradients, strip.first + column, min(lanes, queries - column)));
    }
}

/// `row` is the chunk's first among the keys in the buffers.
void chunk_backward(const AttentionHead& head, const AttentionGradients& gradients, TokenRange strip,
                    const Chunk& chunk, Index row, const BackwardBuffers& buffers) {
    const auto cells = [&](Index values) { return cells_for(values, head.unit); };
    const Index d = head.head_dim;
    const auto against_queries = [&](const Panels& by_key, const Panels& by_query_t, const Panels& result) {
        multiply(left(by_key, row, 0), by_query_t.from(0, chunk.column), chunk.keys, chunk.columns, cells(d),
                 into(result, 0, chunk.column, false), head.unit);
    };
    const auto add_over_queries = [&](const Panels& weights, const Panels& by_query, const Panels& sums) {
        multiply(left(weights, 0, cells(chunk.column)), by_query.from(cells(chunk.column), 0), chunk.keys, d,
                 cells(chunk.columns), into(sums, row, 0, true), head.unit);
    };
    against_queries(buffers.keys, buffers.queries_t, buffers.scores);
    against_queries(buffers.values, buffers.d_out_t, buffers.d_scores);
    for (Index column = chunk.column, end = column + chunk.columns; column < end; column += lanes) {
        softmax_backward(head, {head, strip, column}, chunk, buffers, column,
                         load(gradients.log_sum_exp + strip.first + column, min(lanes, end - column)));
    }
    if (gradients.dq) {
        multiply(left(buffers.keys_t, 0, cells(row)), buffers.d_scores.from(0, chunk.column), d, chunk.columns,
                 cells(chunk.keys), into(buffers.dq_t, 0, chunk.column, !chunk.is_first), head.unit);
    }
    if (gradients.dk) {
        add_over_queries(buffers.d_scores_by_key, buffers.queries, buffers.d_keys);
        add_over_queries(buffers.weights_by_key, buffers.d_out, buffers.d_values);
    }
}

} // namespace

Index attention_scratch_floats(const AttentionHead& head, bool backward) {
    const Sizes size{head.tokens, head.head_dim, head.strip, head.unit};
    Scratch counter(nullptr);
    backward ? void(BackwardBuffers(counter, size)) : void(ForwardBuffers(counter, size));
    return counter.used();
}

void attention(const AttentionHead& head, TokenRange queries, Output out, float* log_sum_exp, float* scratch) {
    const Index d = head.head_dim;
    const TokenRange keys = keys_of(head, queries);
    const Sizes size{keys.end - keys.first, d, head.strip, head.unit};
    Scratch memory(scratch);
    const ForwardBuffers buffers(memory, size);

    pack_left(by_token(head, head.k, head.kv_stride, keys.first), size.keys, d, buffers.keys, head.unit);
    pack_left(transposed(by_token(head, head.v, head.kv_stride, keys.first)), d, size.keys, buffers.values_t,
              head.unit);
    for (Index first = queries.first; first < queries.end; first += head.strip) {
        const TokenRange strip{first, min(first + head.strip, queries.end)};
        const Index count = strip.end - first;
        pack(transposed(by_token(head, head.q, head.q_stride, first)), d, count, buffers.queries_t, head.unit);
        for_each_chunk(head, strip, keys, [&](const Chunk& chunk) {
            const Index row = chunk.first_key - keys.first;
            multiply(left(buffers.keys, row, 0), buffers.queries_t.from(0, chunk.column), chunk.keys, chunk.columns,
                     size.cells(d), into(buffers.scores, 0, chunk.column, false), head.unit);
            for (Index column = chunk.column; column < count; column += lanes) {
                softmax(head, {head, strip, column}, chunk, buffers, column);
            }
            multiply(left(buffers.values_t, 0, size.cells(row)), buffers.scores.from(0, chunk.column), d, chunk.columns,
                     size.cells(chunk.keys), into(buffers.out_t, 0, chunk.column, !chunk.is_first), head.unit);
        });
        normalize(buffers, count, d, log_sum_exp + first);
        store_transposed(buffers.out_t, count, d, buffers.staged, out + first * head.out_stride, head.out_stride);
    }
}

void attention_backward(const AttentionHead& head, const AttentionGradients& gradients, TokenRange range,
                        float* scratch) {
    const Index d = head.head_dim;
    const TokenRange keys = gradients.dq ? keys_of(head, range) : range;
    const Index end = gradients.dq ? range.end : min(range.end - 1 + min(head.window, head.tokens), head.tokens);
    const Sizes size{keys.end - keys.first, d, head.strip, head.unit};
    Scratch memory(scratch);
    const BackwardBuffers buffers(memory, size);

    const Operand k = by_token(head, head.k, head.kv_stride, keys.first);
    pack_left(k, size.keys, d, buffers.keys, head.unit);
    pack_left(by_token(head, head.v, head.kv_stride, keys.first), size.keys, d, buffers.values, head.unit);
    if (gradients.dq) {
        pack_left(transposed(k), d, size.keys, buffers.keys_t, head.unit);
    }
    if (gradients.dk) { // And d_values, which follows.
        std::memset(buffers.d_keys.data, 0, 2 * size.keys * buffers.d_keys.row_stride * sizeof(float));
    }
    for (Index first = range.first / head.strip * head.strip; first < end; first += head.strip) {
        const TokenRange strip{first, min(first + head.strip, head.tokens)};
        load_strip(head, gradients, strip, buffers);
        for_each_chunk(head, strip, keys, [&](const Chunk& chunk) {
            chunk_backward(head, gradients, strip, chunk, chunk.first_key - keys.first, buffers);
        });
        if (gradients.dq) {
            store_transposed(buffers.dq_t, strip.end - first, d, buffers.staged, gradients.dq + first * head.q_stride,
                             head.q_stride);
        }
    }
    if (const Index at = keys.first * gradients.dkv_stride; gradients.dk) {
        store_rows(buffers.d_keys, size.keys, d, gradients.dk + at, gradients.dkv_stride);
        store_rows(buffers.d_values, size.keys, d, gradients.dv + at, gradients.dkv_stride);
    }
}

} // namespace vernier::kernels::VERNIER_ISA
