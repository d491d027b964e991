#pragma once

#include "engine/core/monitor.h"
#include "engine/cost/calibration.h"
#include "engine/results/plan_report.h"
#include "engine/results/profile.h"

namespace vernier {

/// Calibrates the device of a job's options, and keeps the result for it.
Calibration calibrate_for(const RunOptions& settings, bool quick, Monitor& monitor);

/// Times the step that `train` would take, and writes no run. Without `repeats` it takes at least five, and more if
/// they are short. If the device has no calibration, it warns and makes a quick one.
Profile profile_step(const RunOptions& options, std::optional<Index> repeats, Monitor& monitor);

} // namespace vernier
