#pragma once

#include "engine/results/profile.h"

namespace vernier {

/// Sets the seconds of each step of a profile's plan against the roofs of its calibration. That fills in its ops, its
/// modules, its useful FLOPs and its share of the peak.
void rank_ops(Profile& profile, std::span<const double> seconds);

} // namespace vernier
