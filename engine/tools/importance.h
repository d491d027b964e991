#pragma once

#include "engine/planner/resolve.h"

namespace vernier {

/// Gives the model its importance: the mean square of each input of each linear layer. A few inputs are far larger than
/// the rest whatever the text, so random tokens find them, and no data is needed. The weights must be bound.
void measure_importance(const Workload& workload, Monitor& monitor);

} // namespace vernier
