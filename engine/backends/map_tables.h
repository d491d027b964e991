#pragma once

// An ops::Map, in the form that the kernels of every backend take.

#include "engine/ops/map.h"
#include "kernels/common/formula.h"
#include "kernels/common/loops.h"

namespace vernier {

std::vector<kernels::Instruction> instructions_of(const ops::Formula& formula);

/// The loops of `to`, moving as `a` through a tensor that broadcasts to it. There is at least one.
std::vector<kernels::Loop> broadcast_loops(const Shape& from, const Shape& to);

} // namespace vernier
