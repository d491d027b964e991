#pragma once

#include "engine/planner/objective.h"

namespace vernier {

/// Those of registry.def.
const Objectives& registered_objectives();

} // namespace vernier
