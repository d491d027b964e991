#pragma once

#include "engine/core/monitor.h"
#include "engine/cost/calibration.h"
#include "engine/jobs/options.h"

namespace vernier {

/// Of the rows for one op: "op:matmul".
std::string sample_kernel(std::string_view op);

/// Times each op within real training steps of a few small decoders, which tells a prediction how far from its roof
/// such an op runs. A row's working set is its decoder's arenas, and none of its counts can set a roof.
///
/// The decoders grow for as long as the time allows. The rows join the calibration's last sitting. There are none for a
/// card, whose steps overlap.
void add_sample_steps(Calibration& calibration, const JobOptions& options, bool quick, Monitor& monitor);

} // namespace vernier
