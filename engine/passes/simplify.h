#pragma once

#include "engine/graph/graph.h"

namespace vernier {

/// Removes the nodes that no output or update depends on, and computes each repeated expression once.
/// Sources stay even if unread, so that all graphs of a model agree on its state.
Graph simplify(const Graph& graph);

} // namespace vernier
