#pragma once

#include "engine/graph/graph.h"

#include <functional>

namespace vernier {

/// Whether the target has a kernel for this use of an op.
using Supports = std::function<bool(const Op&, const Signature&)>;

/// Applies each registered fusion rule wherever the target supports the result.
Graph fuse(Graph graph, const Supports& supports);

/// Replaces each fused op that the target does not support with its decomposition.
Graph decompose(const Graph& graph, const Supports& supports);

} // namespace vernier
