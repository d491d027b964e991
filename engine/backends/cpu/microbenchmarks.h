#pragma once

#include "engine/core/thread_pool.h"
#include "engine/runtime/microbenchmark.h"
#include "kernels/cpu/kernels.h"

namespace vernier::cpu {

/// One launch, with a task for each thread. `memory` is where the request's lies.
void run_benchmark(const Microbenchmark& request, std::byte* memory, const kernels::KernelSet& kernels,
                   ThreadPool& pool);

} // namespace vernier::cpu
