#pragma once

#include "engine/graph/graph.h"

namespace vernier {

/// Removes the nodes that no output or update depends on, and computes each repeated expression once.
/// Sources stay even if unread, so that all graphs of a model agree on its state.
Graph simplify(const Graph& graph);
/// Only the first of those, which also suits a graph that has its types.
Graph without_dead_nodes(const Graph& graph);

} // namespace vernier
