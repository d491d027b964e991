#pragma once

// An objective's Reference over the course of a run. Each function does nothing if there is none.

#include "engine/train/feeder.h"
#include "engine/train/prepared_run.h"

namespace vernier {

/// Where it cannot be measured later, measures what is missing for the first `steps` and the validation rows. The plans
/// have their initial weights. Ends early if the monitor of any rank asks to stop.
void measure_reference(PreparedRun& run, LoadedModel& loaded, Index steps, Monitor& monitor,
                       Communicator& group = alone());

void save_reference(Objective& objective, const fs::path& run);
/// Whatever the run has stored, which may be nothing.
void load_reference(Objective& objective, const fs::path& run);

} // namespace vernier
