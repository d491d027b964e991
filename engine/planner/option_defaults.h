#pragma once

#include "engine/cost/device_spec.h"
#include "engine/nn/decoder_config.h"
#include "engine/options/options.h"
#include "engine/planner/run_config.h"

namespace vernier {

/// Fills in the defaults that depend on other options, like AdamW's betas. Throws an Error if an option is set that the
/// others leave no use for.
RunOptions with_dependent_defaults(RunOptions options);

// What a run chooses when it is not told. docs/commands.md has the reasons, and docs/benchmarks.md the experiment.

/// `model` is null for a network. The factor is the objective's.
double usual_rate(const RunOptions& options, const DecoderConfig* model, double factor = 1);
Index usual_epochs(Index steps_per_epoch);
/// Of a file of so many.
Index usual_validation_rows(const RunOptions& options, Index rows);
/// 0 if there is no time for any between the first and the last. If it exceeds an epoch, there is time for one more.
Index usual_steps_between_evaluations(const BatchConfig& batch, Index steps, Index steps_per_epoch,
                                      Index validation_rows);

struct FastestPreset {
    std::string name;
    std::string reason;
};

/// What `--policy auto` stands for. Of the presets with the fastest products, it is the one that keeps fp32 masters and
/// needs no loss scaling.
FastestPreset fastest_preset(const DeviceSpec& device, bool is_language_model = true);

} // namespace vernier
