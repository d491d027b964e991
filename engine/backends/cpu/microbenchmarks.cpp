#include "engine/backends/cpu/microbenchmarks.h"

#include "engine/backends/sweep.h"

namespace vernier::cpu {

void run_benchmark(const Microbenchmark& request, std::byte* memory, const kernels::KernelSet& kernels,
                   ThreadPool& pool, bool in_pairs) {
    using enum Microbenchmark::Kind;
    pool.for_each(pool.size(), [&](Index part, Index /*thread*/) {
        if (request.kind == Peak) {
            const auto multiply_add = in_pairs ? kernels.multiply_add_pairs : kernels.multiply_add;
            multiply_add(request.passes, reinterpret_cast<float*>(memory) + part * kernels.multiply_add_sums);
        } else if (request.kind != Empty) {
            kernels.sweep(part_of_sweep(request, memory, part, pool.size()));
        }
    });
}

} // namespace vernier::cpu
