#pragma once

#include "engine/graph/graph.h"

namespace vernier {

/// Puts the nodes in the order in which they will run. The optimizer's come last, and an update follows every other
/// reader of its state. Within that, a node that frees at least as much as it takes runs as soon as it can; the
/// others keep their order.
Graph schedule(const Graph& graph);

} // namespace vernier
