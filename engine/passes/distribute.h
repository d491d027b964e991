#pragma once

#include "engine/graph/graph.h"
#include "engine/passes/sharding.h"

namespace vernier {

/// In a graph that has its exchanges, what a value was before them.
ValueId before_exchanges(const Graph& graph, ValueId id);

/// Gradients that are summed over the ranks together.
struct Bucket {
    std::vector<ValueId> gradients;
    Index elements = 0;
    Index ready = 0; ///< The number of nodes after which they are complete, and the buckets before them too.
};

/// For a training graph that is scheduled. They follow from its parameters alone, last first, so every rank has the
/// same in the same order, whatever else differs between their plans.
std::vector<Bucket> buckets_of(const Graph& graph);

/// Adds the exchanges to such a graph: each bucket's sum starts as soon as it can, and the optimizer waits for them
/// all. The loss is summed too. After the optimizer, each rank sends what it alone has updated.
Graph distribute(const Graph& graph, const Sharding& sharding);

} // namespace vernier
