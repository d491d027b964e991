#pragma once

#include "engine/graph/graph.h"

namespace vernier {

/// One line for each source, node, output and update.
std::string to_string(const Graph& graph);

} // namespace vernier
