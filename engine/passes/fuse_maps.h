#pragma once

#include "engine/graph/graph.h"

namespace vernier {

bool has_maps(const Graph& graph);

/// Makes one Map of each tree of elementwise nodes that holds one, so that what lies between them is never stored.
/// Before autodiff, that also spares the backward pass from keeping it. It leaves dead nodes behind.
Graph fuse_maps(const Graph& graph);

} // namespace vernier
