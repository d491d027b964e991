#pragma once

#include "engine/jobs/options.h"
#include "engine/models/model.h"

namespace vernier {

/// Gives the model the adapters that the options ask for, and fills in their defaults. Throws an Error if they
/// contradict an adapter that it already has.
void settle_lora(JobOptions& options, Model& model, Monitor& monitor);

/// What the options keep from being trained.
Frozen frozen_parameters(const JobOptions& options, const DecoderConfig& config);
/// With a network's states, which no optimizer may touch.
Frozen frozen_parameters(const JobOptions& options, const Model& model);

} // namespace vernier
