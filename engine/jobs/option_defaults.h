#pragma once

#include "engine/jobs/options.h"

namespace vernier {

/// Fills in the defaults that depend on other options, like AdamW's betas. Throws an Error if an option is set that the
/// others leave no use for.
JobOptions with_dependent_defaults(JobOptions options);

// What a run chooses when it is not told. docs/commands.md has the reasons, and docs/benchmarks.md the experiment.

/// `width` is the model's hidden size, if it is a language model, and `alpha` that of its adapters, if it has any.
double usual_rate(const JobOptions& options, std::optional<Index> width, std::optional<double> alpha);
Index usual_epochs(Index steps_per_epoch);
/// Of a file of so many.
Index usual_held_out_rows(const JobOptions& options, Index rows);
/// 0 if there is no time for any between the first and the last. If it exceeds an epoch, there is time for one more.
Index usual_steps_between_evaluations(const JobOptions& options, Index steps, Index steps_per_epoch,
                                      Index held_out_rows);

} // namespace vernier
