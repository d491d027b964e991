#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/files.h"
#include "engine/train/training_state.h"

namespace vernier {

/// Writes it as a safetensors file, bit for bit.
void save_tensors(const TrainingState& state, const fs::path& path, Monitor& monitor);

/// Of its tensors, the weights alone.
bool has_finite_weights(const TrainingState& state);

/// Puts this rank's back by name. Under another policy they are converted, and a weight and its master stand for each
/// other. Throws an Error if one is missing or has another shape.
void restore_tensors(Executable& training, const fs::path& path, Monitor& monitor);

} // namespace vernier
