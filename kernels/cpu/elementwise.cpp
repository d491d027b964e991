#include "kernels/cpu/formats.h"
#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"
#include "kernels/cpu/random.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

template <Activation Kind>
struct Function {
    ValueAndSlope operator()(Floats x) const { return evaluate<Kind>(x); }
};

/// Runs `body(function, offset, count)` over `n` values, with the choice of activation made outside the loop.
template <class Body>
[[gnu::flatten]] void for_each_activated(Activation kind, Index n, Body body) {
    const auto run = [&](auto function) {
        for_each_vector(n, [&](Index i, Index count) { body(function, i, count); });
    };
    switch (kind) {
    case Activation::Relu:
        return run(Function<Activation::Relu>{});
    case Activation::Silu:
        return run(Function<Activation::Silu>{});
    case Activation::GeluTanh:
        return run(Function<Activation::GeluTanh>{});
    case Activation::GeluErf:
        return run(Function<Activation::GeluErf>{});
    }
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
    for_each_vector(n, [=](Index i, Index count) { store(y + i, load(x + i, count) * factor, count); });
}

void soft_cap(Input x, float cap, Output y, Index n) {
    for_each_vector(n, [=](Index i, Index count) { store(y + i, soft_capped(load(x + i, count), cap).value, count); });
}

void activate(Activation kind, Input x, Output y, Index n) {
    for_each_activated(kind, n,
                       [=](auto f, Index i, Index count) { store(y + i, f(load(x + i, count)).value, count); });
}

void activate_backward(Activation kind, Input x, Input dy, Output dx, Index n) {
    for_each_activated(kind, n, [=](auto f, Index i, Index count) {
        store(dx + i, f(load(x + i, count)).slope * load(dy + i, count), count);
    });
}

void gate(Activation kind, Input gate, Input up, Output y, Index n) {
    for_each_activated(kind, n, [=](auto f, Index i, Index count) {
        store(y + i, f(load(gate + i, count)).value * load(up + i, count), count);
    });
}

void gate_backward(Activation kind, Input gate, Input up, Input dy, Output d_gate, Output d_up, Index n) {
    for_each_activated(kind, n, [=](auto f, Index i, Index count) {
        const ValueAndSlope activated = f(load(gate + i, count));
        const Floats other = load(up + i, count);
        const Floats incoming = load(dy + i, count);
        store(d_gate + i, incoming * other * activated.slope, count);
        store(d_up + i, incoming * activated.value, count);
    });
}

void dropout(const DropoutMask& mask, Index row, Input x, Output y, Index n) {
    const RowMask row_mask(mask, row);
    for_each_vector(n, [=](Index i, Index count) { store(y + i, load(x + i, count) * row_mask.factors(i), count); });
}

void rotate(const float* table, bool inverse, Input x, Output y, Index heads, Index head_dim) {
    const Index half = head_dim / 2;
    const float direction = inverse ? -1.0F : 1.0F;
    for (Index head = 0; head < heads; ++head, x = x + head_dim, y = y + head_dim) {
        for_each_vector(half, [=](Index i, Index count) {
            const Floats cos = load(table + i, count);
            const Floats sin = load(table + half + i, count) * direction;
            const Floats first = load(x + i, count);
            const Floats second = load(x + half + i, count);
            store(y + i, first * cos - second * sin, count);
            store(y + half + i, second * cos + first * sin, count);
        });
    }
}

} // namespace vernier::kernels::VERNIER_ISA
