#pragma once

#include "engine/ops/fusion.h"

#include <functional>

namespace vernier {

/// Whether the target has a kernel for this use of an op.
using Supports = std::function<bool(const Op&, const Signature&)>;

/// Applies each registered fusion rule wherever the target supports the result.
Graph fuse(Graph graph, const Supports& supports);

/// Applies, in order, each fusion that claims no node of an earlier one. It keeps the arithmetic of its first node, and
/// belongs to the module that holds all its products if `spans_modules`, and else to the first one's.
Graph apply_fusions(Graph graph, const std::vector<ops::Fusion>& fusions, bool spans_modules = false);

/// Replaces each fused op that the target does not support with its decomposition.
Graph decompose(const Graph& graph, const Supports& supports);

} // namespace vernier
