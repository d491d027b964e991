#pragma once

#include "kernels/cpu/simd.h"

namespace vernier::kernels::VERNIER_ISA {

/// In vectors: more than any core's latency times its multiply-add units, with registers left for the operands.
constexpr Index peak_sums = vector_registers * 3 / 4;

} // namespace vernier::kernels::VERNIER_ISA
