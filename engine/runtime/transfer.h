#pragma once

#include "engine/core/block_source.h"
#include "engine/runtime/executable.h"

#include <functional>

namespace vernier {

/// Copies a whole value from or to doubles, whatever its dtype, and waits. These allocate, so they are for checks
/// and reports, not for a training step.
void write_doubles(Executable& executable, ValueId value, std::span<const double> from);
std::vector<double> read_doubles(Executable& executable, ValueId value);

using BlockVisitor = std::function<void(std::span<const std::byte>)>;

/// A value's elements, times `factor`.
BlockSource elements_of(Executable& executable, ValueId value, double factor = 1);
/// Hands on a tensor of this type a block at a time.
void visit_blocks(const BlockSource& source, const TensorType& type, const BlockVisitor& visit);
/// Whether every element is, once it is stored as this type.
bool is_finite(const BlockSource& source, const TensorType& type);
/// Hands on a value a block at a time, times `factor` and converted to `dtype`.
void read_in_blocks(Executable& executable, ValueId value, DType dtype, double factor, const BlockVisitor& visit);
/// Writes a value a block at a time. An fp8 one is asked for twice, the first time to find its scale.
void write_in_blocks(Executable& executable, ValueId value, const BlockSource& source);

} // namespace vernier
