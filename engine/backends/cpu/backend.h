#pragma once

#include "engine/backends/backend.h"

namespace vernier::cpu {

/// The tuned CPU path: the kernels of kernels/cpu, spread over one thread pool.
extern const Backend backend;

} // namespace vernier::cpu
