#pragma once

// Which options may differ when a run is resumed. Those that are compared are resolved.

#include "engine/core/monitor.h"
#include "engine/formats/files.h"
#include "engine/options/options.h"

namespace vernier {

/// A run's recorded options, with `out` where the run now is. Throws an Error if there is no run.
RunOptions options_to_resume(const fs::path& run);

/// What the run chose for itself stays. On another number of ranks, a step still takes the rows that it would have
/// taken.
RunOptions with_same_steps(const RunOptions& before, RunOptions now);

/// Throws an Error, which says how to name its new place, if a recorded file is gone.
void require_inputs_present(const RunOptions& before, const RunOptions& now);
/// Throws an Error that names an option which a checkpoint depends on, or if the run is its own source.
void refuse_changes(const RunOptions& before, const RunOptions& now);
/// Names those that make the weights differ from an unbroken run's.
void warn_of_changes(const RunOptions& before, const RunOptions& now, Monitor& monitor);

} // namespace vernier
