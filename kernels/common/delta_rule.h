#pragma once

// The gated delta rule of engine/ops/recurrence.h, a chunk of tokens at a time, which makes it matrix products. With S
// the state before a chunk, gamma[i] the decay up to its token i, and D[i, j] that from j to i:
//
//     N = -(K K') . D below the diagonal      W = (I - beta N)^-1 beta      U = W (V - gamma K S)
//     M = (Q K') . D                          out = gamma Q S + M U         S = gamma[last] S + (D[last] K)' U
//
// The backward pass finds the states at the chunks' borders again, and needs no others.

#include "kernels/common/portable.h"
#include "kernels/common/records.h"

#include <cmath>

namespace vernier::kernels {

/// A small matrix in scratch memory.
struct Patch {
    float* data;
    Index row_stride;
    Index column_stride = 1;

    /// Only for one that is not turned.
    [[nodiscard]] constexpr float& operator()(Index row, Index column) const { return data[row * row_stride + column]; }
    [[nodiscard]] constexpr float& operator[](Index row) const { return data[row * row_stride]; }
    [[nodiscard]] constexpr Patch turned() const { return {data, column_stride, row_stride}; }
};

struct DeltaSize {
    static constexpr Index chunk = 64;

    Index heads, keys, values;

    [[nodiscard]] constexpr Index state() const { return keys * values; }
    [[nodiscard]] constexpr Index widest() const { return keys > values ? keys : values; }
    /// Of the buffers, each of which has a row for each token of a chunk.
    [[nodiscard]] constexpr Index stride() const { return (widest() > chunk ? (widest() + 15) / 16 * 16 : chunk) | 16; }
    [[nodiscard]] constexpr Index scratch_floats() const { return 21 * chunk * stride() + 2 * state(); }
    [[nodiscard]] static constexpr Index borders(Index tokens) { return tokens / chunk + 1; }
};

/// `In` and `Out` are a backend's pointers. The gradients are of the first five, in order.
template <class In, class Out>
struct DeltaTensors {
    In q, k, v, log_decay, strength, d_out;
    Out out, states, dq, dk, dv, d_log_decay, d_strength;
};

/// One head of one record. A Team is the threads that work on it, which wait for each other after each of its calls:
///
///     each(rows, columns, body(i, j))         columns(count, body(first, end))
///     multiply(m, n, k, a, b, c, adds)        load(from, stride, to, rows, columns), and store() the other way
template <class Team, class Tensors>
class DeltaHead {
public:
    VERNIER_PORTABLE DeltaHead(const Team& team, const Tensors& tensors, DeltaSize size, Index head, float* scratch)
        : team_(team), tensors_(tensors), size_(size), head_(head), scratch_(scratch) {}

    VERNIER_PORTABLE void forward(const Records& records, Index first) {
        const Index end = records.end_of_record(first);
        const Index slot = records.slot(first);
        const Index kept = (slot * size_.heads + head_) * size_.state();
        const Patch state = own_state(0);
        const bool resumes = slot >= 0 && records.positions[first] > 0;
        if (resumes) {
            team_.load(tensors_.states + kept, 0, state, 1, size_.state());
        }
        for (Index at = first; at < end; at += DeltaSize::chunk) {
            begin(at, end, state, resumes || at > first);
            score_queries();
            team_.multiply(n_, size_.values, n_, of(M), of(U), of(Out), false);
            if (has_state_) {
                team_.multiply(n_, size_.values, size_.keys, of(GammaQ), state, of(Out), true);
            }
            store(Out, tensors_.out, size_.values);
            if (at + n_ < end || slot >= 0) {
                advance(state);
            }
        }
        if (slot >= 0) {
            team_.store(state, tensors_.states + kept, 0, 1, size_.state());
        }
    }

    /// `borders` has room for a state after each whole chunk, from its second place on.
    VERNIER_PORTABLE void backward(const Records& records, Index first, float* borders) {
        const Index end = records.end_of_record(first);
        const Index last = (end - first - 1) / DeltaSize::chunk;
        const auto border = [&](Index chunk) { return Patch{borders + chunk * size_.state(), size_.values}; };
        for (Index chunk = 0; chunk < last; ++chunk) {
            begin(first + chunk * DeltaSize::chunk, end, border(chunk), chunk > 0);
            advance(border(chunk + 1));
        }
        for (Index chunk = last; chunk >= 0; --chunk) {
            begin(first + chunk * DeltaSize::chunk, end, border(chunk), chunk > 0);
            score_queries();
            pull_back_updates(chunk < last);
            pull_back_states(chunk < last);
            pull_back_decays(chunk < last);
            pull_back_keys();
            if (chunk > 0) {
                pull_back_state(chunk < last);
            }
        }
    }

private:
    // GammaK is negated, and TailK is decayed to the chunk's end. Scalars has a column for each of Scalar.
    enum Buffer : std::uint8_t {
        Q,
        K,
        R,
        U,
        D,
        N,
        W,
        M,
        GammaQ,
        GammaK,
        TailK,
        Out,
        DU,
        DR,
        DN,
        DM,
        DGammaQ,
        DGammaK,
        DTailK,
        Scalars,
        Sums
    };
    enum Scalar : std::uint8_t { Decay, Gamma, Beta, DBeta, DLogDecay, Tail, DTail };

    [[nodiscard]] constexpr Patch of(Buffer buffer) const {
        return {scratch_ + buffer * DeltaSize::chunk * size_.stride(), size_.stride()};
    }
    [[nodiscard]] constexpr Patch of(Scalar scalar) const { return {of(Scalars).data + scalar, size_.stride()}; }
    /// The state, or its gradient.
    [[nodiscard]] constexpr Patch own_state(Index which) const {
        return {scratch_ + size_.scratch_floats() - (which + 1) * size_.state(), size_.values};
    }

    template <class From, class Name>
    VERNIER_PORTABLE void load(From from, Name to, Index width) const {
        team_.load(from + (first_ * size_.heads + head_) * width, size_.heads * width, of(to), n_, width);
    }
    template <class Name, class To>
    VERNIER_PORTABLE void store(Name from, To to, Index width) const {
        team_.store(of(from), to + (first_ * size_.heads + head_) * width, size_.heads * width, n_, width);
    }

    /// Eight sums that do not wait for each other.
    [[nodiscard]] VERNIER_PORTABLE static float dot(const float* a, const float* b, Index count) {
        float sums[8]{};
        Index i = 0;
        for (; i + 8 <= count; i += 8) {
            for (Index lane = 0; lane < 8; ++lane) {
                sums[lane] += a[i + lane] * b[i + lane];
            }
        }
        for (; i < count; ++i) {
            sums[0] += a[i] * b[i];
        }
        return (sums[0] + sums[1]) + (sums[2] + sums[3]) + (sums[4] + sums[5]) + (sums[6] + sums[7]);
    }
    [[nodiscard]] VERNIER_PORTABLE float dot(Buffer a, Buffer b, Index row, Index count) const {
        return dot(&of(a)[row], &of(b)[row], count);
    }

    /// to = factor[i] from[i, j]
    VERNIER_PORTABLE void scale_rows(Patch factor, float sign, Buffer from, Buffer to) const {
        team_.each(n_, size_.keys,
                   [=, x = of(from), y = of(to)](Index i, Index j) { y(i, j) = sign * factor[i] * x(i, j); });
    }
    /// Times the decays, whose upper triangle is zeros. If `is_strict`, it is negated, and loses its diagonal too.
    VERNIER_PORTABLE void decay(Buffer scores, bool is_strict) const {
        const Patch x = of(scores);
        team_.each(n_, n_,
                   [=, d = of(D), sign = is_strict ? -1.0F : 1.0F](Index i, Index j) { x(i, j) *= sign * d(i, j); });
        if (is_strict) {
            team_.each(n_, 1, [=](Index i, Index /*j*/) { x(i, i) = 0; });
        }
    }

    /// As products, which unlike a quotient of two gammas cannot overflow.
    VERNIER_PORTABLE void find_decays() const {
        load(tensors_.log_decay, Decay, 1);
        const Patch d = of(D);
        const Patch step = of(Decay);
        team_.each(n_, 1, [=](Index i, Index /*j*/) { step[i] = expf(step[i]); });
        team_.each(n_, n_, [=](Index i, Index j) { d(i, j) = i == j ? 1.0F : 0.0F; });
        team_.columns(n_, [=, n = n_](Index first, Index end) {
            for (Index i = first + 1; i < n; ++i) {
                const float factor = step[i];
                for (Index j = first; j < (end < i ? end : i); ++j) {
                    d(i, j) = factor * d(i - 1, j);
                }
            }
        });
        team_.each(n_, 1, [=, gamma = of(Gamma), tail = of(Tail), n = n_](Index i, Index /*j*/) {
            gamma[i] = step[0] * d[i];
            tail[i] = d(n - 1, i);
        });
    }

    /// W, by forward substitution.
    VERNIER_PORTABLE void invert() const {
        const Patch w = of(W);
        team_.each(n_, n_, [=, beta = of(Beta)](Index i, Index j) { w(i, j) = i == j ? beta[i] : 0.0F; });
        team_.columns(n_, [=, n = n_, below = of(N), beta = of(Beta)](Index first, Index end) {
            for (Index i = first + 1; i < n; ++i) {
                for (Index p = first; p < i; ++p) {
                    const float factor = beta[i] * below(i, p);
                    for (Index j = first; j < (end < p + 1 ? end : p + 1); ++j) {
                        w(i, j) += factor * w(p, j);
                    }
                }
            }
        });
    }

    /// As far as U. Without a state, the one before the chunk is zeros, and is not read.
    VERNIER_PORTABLE void begin(Index first, Index end, Patch state, bool has_state) {
        first_ = first;
        n_ = end - first < DeltaSize::chunk ? end - first : DeltaSize::chunk;
        state_ = state;
        has_state_ = has_state;
        load(tensors_.k, K, size_.keys);
        load(tensors_.v, R, size_.values);
        load(tensors_.strength, Beta, 1);
        find_decays();
        team_.multiply(n_, n_, size_.keys, of(K), of(K).turned(), of(N), false);
        decay(N, true);
        invert();
        scale_rows(of(Gamma), -1, K, GammaK);
        scale_rows(of(Tail), 1, K, TailK);
        if (has_state_) {
            team_.multiply(n_, size_.values, size_.keys, of(GammaK), state_, of(R), true);
        }
        team_.multiply(n_, size_.values, n_, of(W), of(R), of(U), false);
    }

    VERNIER_PORTABLE void score_queries() const {
        load(tensors_.q, Q, size_.keys);
        team_.multiply(n_, n_, size_.keys, of(Q), of(K).turned(), of(M), false);
        decay(M, false);
        scale_rows(of(Gamma), 1, Q, GammaQ);
    }

    VERNIER_PORTABLE void decay_state(Patch from, Patch to) const {
        team_.each(1, size_.state(),
                   [=, gamma = of(Gamma)[n_ - 1]](Index /*i*/, Index j) { to(0, j) = gamma * from(0, j); });
    }

    VERNIER_PORTABLE void advance(Patch next) const {
        if (has_state_) {
            decay_state(state_, next);
        }
        team_.multiply(size_.keys, size_.values, n_, of(TailK).turned(), of(U), next, has_state_);
    }

    // In these, Out holds its gradient. Unless the chunk `goes_on`, that of the state after it is zeros.

    VERNIER_PORTABLE void pull_back_updates(bool goes_on) const {
        const Index width = size_.values;
        load(tensors_.d_out, Out, width);
        team_.multiply(n_, width, n_, of(M).turned(), of(Out), of(DU), false);
        if (goes_on) {
            team_.multiply(n_, width, size_.keys, of(TailK), own_state(1), of(DU), true);
        }
        team_.multiply(n_, width, n_, of(W).turned(), of(DU), of(DR), false);
        store(DR, tensors_.dv, width);
        // Now U = beta R, and DU is the whole of its gradient.
        team_.multiply(n_, width, n_, of(N).turned(), of(DR), of(DU), true);
        team_.multiply(n_, width, n_, of(N), of(U), of(R), true);
        team_.each(n_, 1, [&](Index i, Index /*j*/) { of(DBeta)[i] = dot(DU, R, i, width); });
        store(DBeta, tensors_.d_strength, 1);
        team_.multiply(n_, n_, width, of(Out), of(U).turned(), of(DM), false);
        team_.multiply(n_, n_, width, of(DR), of(U).turned(), of(DN), false);
    }

    /// What reaches the queries and keys through the states at both ends.
    VERNIER_PORTABLE void pull_back_states(bool goes_on) const {
        const auto through = [&](Buffer from, Patch state, bool exists, Buffer to) {
            if (exists) {
                team_.multiply(n_, size_.keys, size_.values, of(from), state.turned(), of(to), false);
            } else {
                team_.each(n_, size_.keys, [y = of(to)](Index i, Index j) { y(i, j) = 0; });
            }
        };
        through(Out, state_, has_state_, DGammaQ);
        through(DR, state_, has_state_, DGammaK);
        through(U, own_state(1), goes_on, DTailK);
    }

    /// A token's decay scales whatever passes over it: from the state or an earlier token, to itself or a later one.
    VERNIER_PORTABLE void pull_back_decays(bool goes_on) const {
        const Patch sums = of(Sums);
        team_.each(n_, n_, [=, m = of(M), dm = of(DM), n = of(N), dn = of(DN)](Index i, Index j) {
            sums(i, j) = m(i, j) * dm(i, j) + n(i, j) * dn(i, j);
        });
        team_.each(n_, 1, [&](Index i, Index /*j*/) {
            float passing = dot(GammaQ, DGammaQ, i, size_.keys) + dot(GammaK, DGammaK, i, size_.keys);
            for (Index j = 0; j <= i; ++j) {
                const float from_j = sums(i, j);
                sums(i, j) = passing;
                passing += from_j;
            }
            of(DTail)[i] = dot(TailK, DTailK, i, size_.keys);
        });
        team_.each(1, 1, [&](Index /*i*/, Index /*j*/) {
            float to_the_end =
                has_state_ && goes_on ? of(Gamma)[n_ - 1] * dot(state_.data, own_state(1).data, size_.state()) : 0;
            for (Index i = 0; i < n_; ++i) {
                of(DLogDecay)[i] = to_the_end;
                to_the_end += of(DTail)[i];
            }
        });
        team_.each(n_, 1, [&](Index j, Index /*column*/) {
            for (Index i = j; i < n_; ++i) {
                of(DLogDecay)[j] += sums(i, j);
            }
        });
        store(DLogDecay, tensors_.d_log_decay, 1);
    }

    VERNIER_PORTABLE void pull_back_keys() const {
        decay(DM, false);
        decay(DN, true);
        scale_rows(of(Gamma), 1, DGammaQ, DGammaQ);
        team_.multiply(n_, size_.keys, n_, of(DM), of(K), of(DGammaQ), true);
        store(DGammaQ, tensors_.dq, size_.keys);
        const Patch dk = of(DGammaK);
        team_.each(n_, size_.keys, [=, gamma = of(Gamma), tail = of(Tail), rest = of(DTailK)](Index i, Index j) {
            dk(i, j) = tail[i] * rest(i, j) - gamma[i] * dk(i, j);
        });
        team_.each(n_, n_, [both = of(Sums), dn = of(DN)](Index i, Index j) { both(i, j) = dn(i, j) + dn(j, i); });
        team_.multiply(n_, size_.keys, n_, of(Sums), of(K), dk, true);
        team_.multiply(n_, size_.keys, n_, of(DM).turned(), of(Q), dk, true);
        store(DGammaK, tensors_.dk, size_.keys);
    }

    VERNIER_PORTABLE void pull_back_state(bool goes_on) const {
        const Patch d_state = own_state(1);
        if (goes_on) {
            decay_state(d_state, d_state);
        }
        team_.multiply(size_.keys, size_.values, n_, of(GammaQ).turned(), of(Out), d_state, goes_on);
        team_.multiply(size_.keys, size_.values, n_, of(GammaK).turned(), of(DR), d_state, true);
    }

    Team team_;
    const Tensors& tensors_; // NOLINT(*-avoid-const-or-ref-data-members): on a GPU, the kernel's own argument
    DeltaSize size_;
    Index head_;
    float* scratch_;
    // The chunk.
    Index first_ = 0, n_ = 0;
    Patch state_{};
    bool has_state_ = false;
};

} // namespace vernier::kernels
