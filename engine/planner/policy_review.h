#pragma once

#include "engine/runtime/plan.h"

namespace vernier {

/// A sentence for each thing that a plan's policy asks of the optimizer, and that is allowed but cannot be what was
/// meant.
std::vector<std::string> review_optimizer_types(const Plan& plan);

} // namespace vernier
