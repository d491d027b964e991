#pragma once

#include "engine/models/language_model.h"
#include "engine/models/model.h"
#include "engine/options/options.h"
#include "engine/planner/run_config.h"

namespace vernier {

/// Gives the model those of --add-tokens, and returns their ids in order. Its tokenizer may have had some already.
std::vector<Index> add_tokens(const RunOptions& options, LanguageModel& model);

/// Gives the model the adapters that the options ask for, and fills in their defaults. Throws an Error if they
/// contradict an adapter that it already has.
void settle_lora(RunOptions& options, LanguageModel& model, Monitor& monitor);

/// What the options keep from being trained, and a network's states, which no optimizer may touch.
/// It is asked anew for each plan, since binding the weights may untie the head.
/// Where nothing `trains`, it is all but the adapters. All of a teacher is frozen.
Frozen frozen_parameters(const PlanConfig& config, const Model& model, bool trains, const Model* teacher = nullptr);

} // namespace vernier
