#include "engine/backends/reference/microbenchmarks.h"

#include "engine/backends/sweep.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace vernier::reference {
namespace {

void sweep(const kernels::Sweep& arrays) {
    const auto [a, b, c, count, passes, scales, factor] = arrays;
    for (Index pass = 0; pass < passes; ++pass) {
        for (Index i = 0; i < count; ++i) {
            const float last = b != nullptr ? b[i] : a[i];
            const float term = scales ? factor * last : last;
            c[i] = b != nullptr ? a[i] + term : term;
        }
        std::atomic_signal_fence(std::memory_order_seq_cst); // No pass may be left out for being like the last.
    }
}

/// Each sum goes through the multiplier as well as the adder, so that no product can be shared or hoisted.
void multiply_add(Index passes, float* totals) {
    const volatile double unknown = 1;
    std::array<double, peak_sums> sums{};
    std::ranges::generate(sums, [&] { return unknown - 1; });
    const double one = unknown;
    for (Index pass = 0; pass < passes; ++pass) {
#pragma GCC unroll 24
        for (double& sum : sums) {
            sum = sum * one + one;
        }
    }
    std::ranges::transform(sums, totals, [](double sum) { return static_cast<float>(sum); });
}

} // namespace

void run_benchmark(const Microbenchmark& request, std::byte* memory) {
    if (request.kind == Microbenchmark::Kind::Peak) {
        multiply_add(request.passes, reinterpret_cast<float*>(memory));
    } else if (request.kind != Microbenchmark::Kind::Empty) {
        sweep(part_of_sweep(request, memory));
    }
}

} // namespace vernier::reference
