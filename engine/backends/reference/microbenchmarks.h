#pragma once

#include "engine/runtime/microbenchmark.h"

namespace vernier::reference {

/// The sums that one pass of Peak adds to.
constexpr Index peak_sums = 24;

/// Plain loops. `memory` is the address of `request.memory`.
void run_benchmark(const Microbenchmark& request, std::byte* memory);

} // namespace vernier::reference
