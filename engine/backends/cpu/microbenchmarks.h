#pragma once

#include "engine/core/thread_pool.h"
#include "engine/runtime/microbenchmark.h"
#include "kernels/cpu/kernels.h"

namespace vernier::cpu {

/// One launch, with a task for each thread. `memory` is the address of `request.memory`. With `in_pairs`, Peak uses
/// the processor's bf16 instructions.
void run_benchmark(const Microbenchmark& request, std::byte* memory, const kernels::KernelSet& kernels,
                   ThreadPool& pool, bool in_pairs);

} // namespace vernier::cpu
