#include "kernels/cpu/microbenchmarks.h"

#include "kernels/cpu/isa_kernels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

/// Makes the compiler forget what a register holds. Otherwise it would compute a product once, or turn a copy into
/// memcpy, whose stores may bypass the caches.
Floats opaque(Floats v) {
#if defined(__aarch64__)
    asm volatile("" : "+w"(v));
#else
    asm volatile("" : "+v"(v));
#endif
    return v;
}

template <class Element>
void sweep_with(float* c, Index count, Index passes, Element element) {
    for (Index pass = 0; pass < passes; ++pass) {
        for (Index i = 0; i < count; i += 4 * lanes) {
#pragma GCC unroll 4
            for (Index j = 0; j < 4 * lanes; j += lanes) {
                store(c + i + j, opaque(element(i + j)));
            }
        }
        asm volatile("" ::: "memory"); // No pass may be left out for being like the last.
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

void multiply_add(Index passes, float* totals) {
    Floats sums[peak_sums]{};
    Floats x = splat(1);
    const Floats y = opaque(x);
    for (Index pass = 0; pass < passes; ++pass) {
#pragma GCC unroll 32
        for (Floats& sum : sums) {
            x = opaque(x);
            sum += x * y;
        }
    }
#pragma GCC unroll 32
    for (Index i = 0; i < peak_sums; ++i) {
        store(totals + i * lanes, sums[i]);
    }
}

} // namespace vernier::kernels::VERNIER_ISA
