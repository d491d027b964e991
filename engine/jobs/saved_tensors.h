#pragma once

#include "engine/core/monitor.h"
#include "engine/io/files.h"
#include "engine/runtime/executable.h"

namespace vernier {

/// Writes what a training plan keeps from step to step as a safetensors file, bit for bit: the parameters that it
/// updates, their masters, and the optimizer's state.
void save_tensors(Executable& training, const fs::path& path, Monitor& monitor);

/// Of those, the weights alone.
bool has_finite_weights(Executable& training);

/// Puts them back by name. Under another policy they are converted, and a weight and its master stand for each other.
/// Throws an Error if one is missing or has another shape.
void restore_tensors(Executable& training, const fs::path& path, Monitor& monitor);

} // namespace vernier
