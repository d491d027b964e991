#pragma once

#include "engine/results/case_result.h"
#include "engine/runtime/executable.h"

namespace vernier {

/// Runs an executable, whose inputs are written, a step at a time. Each step's outputs are compared with what the op
/// gives in fp64 from the inputs that the step really had, so no rounding of an earlier step needs an allowance.
/// `fp32_tolerance` is that of the arithmetic, relative to an output's largest value.
void check_each_node(Executable& executable, double fp32_tolerance, CaseResult& result);

} // namespace vernier
