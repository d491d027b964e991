#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/tiles.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

template <class Element>
void sweep_with(float* c, Index count, Index passes, Element element) {
    for (Index pass = 0; pass < passes; ++pass) {
        for (Index i = 0; i < count; i += 4 * lanes) {
#pragma GCC unroll 4
            for (Index j = 0; j < 4 * lanes; j += lanes) {
                store(c + i + j, opaque(element(i + j))); // Or a copy would be memcpy, which may bypass the caches.
            }
        }
        asm volatile("" ::: "memory"); // No pass may be left out for being like the last.
    }
}

template <Unit Kind>
void add_ones(Floats x, Index passes, float* totals) {
    Floats sums[peak_sums]{};
    const Floats y = opaque(x);
    for (Index pass = 0; pass < passes; ++pass) {
#pragma GCC unroll 32
        for (Floats& sum : sums) {
            x = opaque(x); // Or the product would be computed once.
            add_products<Kind>(sum, x, y);
        }
    }
#pragma GCC unroll 32
    for (Index i = 0; i < peak_sums; ++i) {
        store(totals + i * lanes, sums[i]);
    }
}

} // namespace

void sweep(const Sweep& arrays) {
    const float* a = arrays.a;
    const float* b = arrays.b;
    const Floats factor = splat(arrays.factor);
    const auto run = [&](auto element) { sweep_with(arrays.c, arrays.count, arrays.passes, element); };
    if (b == nullptr && !arrays.scales) {
        run([=](Index i) { return load(a + i); });
    } else if (b == nullptr) {
        run([=](Index i) { return factor * load(a + i); });
    } else if (!arrays.scales) {
        run([=](Index i) { return load(a + i) + load(b + i); });
    } else {
        run([=](Index i) { return load(a + i) + factor * load(b + i); });
    }
}

void multiply_add(Unit unit, Index passes, float* totals) {
    if constexpr (pair_unit == Unit::Avx512Bf16) {
        if (unit == Unit::Amx) {
            return multiply_add_on_amx(passes, totals);
        }
    }
    constexpr std::uint32_t two_ones = 0x3F803F80;
    if (in_pairs(unit)) {
        add_ones<pair_unit>(__builtin_bit_cast(Floats, two_ones + Words{}), passes, totals);
    } else {
        add_ones<Unit::Fma>(splat(1), passes, totals);
    }
}

} // namespace vernier::kernels::VERNIER_ISA
