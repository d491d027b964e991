#pragma once

#include "engine/graph/graph.h"

namespace vernier {

/// How a training step is shared among processes, each of which has the whole model and some of the rows.
struct Sharding {
    Index rank = 0;
    Index ranks = 1;
    /// Whether a parameter is updated by one rank only, which alone has its optimizer's state.
    bool shards_optimizer = false;
};

/// The rank that updates each tensor of these sizes. Rank 0 gets the most, so that its plan bounds the others'.
std::vector<Index> owners_of(const std::vector<Index>& sizes, Index ranks);

struct TrainedParameter {
    ValueId parameter;
    ValueId gradient;
    Index owner = 0; ///< The rank that updates it, if the optimizer is sharded.
};

/// The parameters whose gradients are outputs of the graph, in its order, dealt out among so many ranks.
std::vector<TrainedParameter> trained_parameters(const Graph& graph, Index ranks = 1);

/// In a graph that has its exchanges, what a value was before them.
ValueId before_collectives(const Graph& graph, ValueId id);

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
