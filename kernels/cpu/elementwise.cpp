#include "kernels/cpu/formats.h"
#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"
#include "kernels/cpu/random.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// Calls `body(known, offset, count)` for each vector of `n` values. The pointers are all that it uses.
template <class Body, class... Pointers>
void stream(Index n, Body body, Output first, Pointers... others) {
    assuming_alike([=](auto known) { for_each_vector(n, [=](Index i, Index count) { body(known, i, count); }); }, first,
                   others...);
}

} // namespace

void add(Input a, Input b, Output sum, Index n) {
    // Most sums are built up in place, from terms that may be narrower.
    assuming(a.format, a.format == sum.format && sum.tally == nullptr, [=](auto total) {
        assuming(b.format, true, [=](auto term) {
            for_each_vector(n, [=](Index i, Index count) {
                store(total(sum) + i, load(total(a) + i, count) + load(term(b) + i, count), count);
            });
        });
    });
}

void scale(Input x, float factor, Output y, Index n) {
    assuming(y.format, x.format == Format::F32 && y.tally == nullptr, [=]<class Known>(Known known) {
        const Input from = std::is_same_v<Known, AssumeNothing> ? x : Input(x.floats());
        for_each_vector(n, [=](Index i, Index count) { store(known(y) + i, load(from + i, count) * factor, count); });
    });
}

void soft_cap(Input x, float cap, Output y, Index n) {
    for_each_vector(n, [=](Index i, Index count) { store(y + i, soft_capped(load(x + i, count), cap).value, count); });
}

void activate(Activation kind, Input x, Output y, Index n) {
    const auto body = [=](auto known, Index i, Index count) {
        store(known(y) + i, evaluate(kind, load(known(x) + i, count)).value, count);
    };
    stream(n, body, y, x);
}

void activate_backward(Activation kind, Input x, Input dy, Output dx, Index n) {
    const auto body = [=](auto known, Index i, Index count) {
        store(known(dx) + i, evaluate(kind, load(known(x) + i, count)).slope * load(known(dy) + i, count), count);
    };
    stream(n, body, dx, x, dy);
}

void gate(Activation kind, Input gate, Input up, Output y, Index n) {
    const auto body = [=](auto known, Index i, Index count) {
        store(known(y) + i, evaluate(kind, load(known(gate) + i, count)).value * load(known(up) + i, count), count);
    };
    stream(n, body, y, gate, up);
}

void gate_backward(Activation kind, Input gate, Input up, Input dy, Output d_gate, Output d_up, Index n) {
    const auto body = [=](auto known, Index i, Index count) {
        const ValueAndSlope activated = evaluate(kind, load(known(gate) + i, count));
        const Floats other = load(known(up) + i, count);
        const Floats incoming = load(known(dy) + i, count);
        store(known(d_gate) + i, incoming * other * activated.slope, count);
        store(known(d_up) + i, incoming * activated.value, count);
    };
    stream(n, body, d_gate, d_up, gate, up, dy);
}

void dropout(const DropoutMask& mask, Index row, Input x, Output y, Index n) {
    const auto body = [=, row_mask = RowMask(mask, row)](auto known, Index i, Index count) {
        store(known(y) + i, load(known(x) + i, count) * row_mask.factors(i), count);
    };
    stream(n, body, y, x);
}

void rotate(const float* table, bool inverse, Input x, Output y, Index heads, Index head_dim) {
    const Index half = head_dim / 2;
    const auto body = [=](auto known, Index i, Index count) {
        const Floats cos = load(table + i, count);
        const Floats sin = load(table + half + i, count) * (inverse ? -1.0F : 1.0F);
        for (Index at = i; at < heads * head_dim; at += head_dim) {
            const Floats first = load(known(x) + at, count);
            const Floats second = load(known(x) + (half + at), count);
            store(known(y) + at, first * cos - second * sin, count);
            store(known(y) + (half + at), second * cos + first * sin, count);
        }
    };
    stream(half, body, y, x);
}

} // namespace vernier::kernels::VERNIER_ISA
