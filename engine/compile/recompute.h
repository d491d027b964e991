#pragma once

#include "engine/runtime/plan.h"

namespace vernier {

/// Forward nodes whose results are not kept for the backward pass, which computes them again.
struct Recomputation {
    std::vector<bool> recomputed; ///< For each node before the optimizer's.
    Index live_bytes = 0;         ///< At the peak, with the repeats' own. It takes no op to work in place.
};

/// Those of a scheduled graph that the registry marks, which are never worth keeping.
Recomputation cheap_recomputation(const Graph& graph);

/// Chooses among the nodes of a training plan, those that free the most for their time first, until the estimate is
/// within `live_bytes` or nothing lowers it further. If `alike`, it treats like layers alike.
Recomputation choose_recomputation(const Plan& plan, Index live_bytes, Index bytes_per_recomputed_node,
                                   bool alike = false);

/// Repeats each chosen node just before the backward pass first needs it. It is the same op on the same numbers, and
/// dropout's mask is a function of its site, so every result stays the same, bit for bit.
Graph recompute(const Graph& graph, const Recomputation& chosen);

} // namespace vernier
