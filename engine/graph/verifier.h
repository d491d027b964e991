#pragma once

#include "engine/graph/graph.h"

namespace vernier {

/// Checks what every pass may assume. A violation is a fault of the pass that `after` names.
void verify(const Graph& graph, std::string_view after);

} // namespace vernier
