#pragma once

#include "engine/runtime/executable.h"

#include <functional>

namespace vernier {

/// Copies a whole value from or to doubles, whatever its dtype, and waits. These allocate, so they are for checks
/// and reports, not for a training step.
void write_doubles(Executable& executable, ValueId value, std::span<const double> from);
std::vector<double> read_doubles(Executable& executable, ValueId value);

/// Tensors of any size move through a buffer this many elements long, which adds almost nothing to the peak.
constexpr Index block_elements = 1 << 19;

/// Hands on a value a block at a time, times `factor` and converted to `dtype`.
void read_in_blocks(Executable& executable, ValueId value, DType dtype, double factor,
                    const std::function<void(std::span<const std::byte>)>& visit);

/// Fills `to` with a tensor's elements from `first` on, as `dtype`.
using BlockSource = std::function<void(Index first, DType dtype, std::span<std::byte> to)>;
/// Writes a value a block at a time. An fp8 one is asked for twice, the first time to find its scale.
void write_in_blocks(Executable& executable, ValueId value, const BlockSource& source);

} // namespace vernier
