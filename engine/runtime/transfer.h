#pragma once

#include "engine/runtime/executable.h"

namespace vernier {

/// Copies a whole value from or to doubles, whatever its dtype, and waits. These allocate, so they are for checks
/// and reports, not for a training step.
void write_doubles(Executable& executable, ValueId value, std::span<const double> from);
std::vector<double> read_doubles(Executable& executable, ValueId value);

} // namespace vernier
