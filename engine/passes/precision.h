#pragma once

#include "engine/precision/resolver.h"

namespace vernier {

struct TypedGraph {
    Graph graph;
    Decisions decisions;
};

/// Gives every float of a fused fp32 graph the dtype, and every matrix product the arithmetic, that the policy asks
/// for. Kernels load and store any type, so casts are needed only for fp8 and for parameters that are cast as they are
/// read. Throws a PolicyError for what the policy asks and cannot have.
TypedGraph assign_precision(const Graph& graph, Resolver& resolver);

} // namespace vernier
