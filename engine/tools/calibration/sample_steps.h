#pragma once

#include "engine/core/monitor.h"
#include "engine/cost/calibration.h"
#include "engine/options/options.h"

namespace vernier {

/// Times each op within real training steps of a few small decoders, which tells a prediction how far from its roof
/// such an op runs. A row's working set is its decoder's arenas, and none of its counts can set a roof.
///
/// The decoders grow for as long as the time allows. The rows join the calibration's last calibration run. There are
/// none for a GPU, whose steps overlap.
void add_sample_steps(Calibration& calibration, const RunOptions& options, bool quick, Monitor& monitor);

} // namespace vernier
