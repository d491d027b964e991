#pragma once

#include "engine/backends/backend.h"

namespace vernier::reference {

/// Runs each op's own fp64 reference, on one thread. It loads and stores any dtype, so a graph of fp64 values is
/// exact to rounding. Slow, and Eigen allocates temporaries: it is for checking, and shares no code with kernels/.
extern const Backend backend;

} // namespace vernier::reference
