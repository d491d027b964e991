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

} // namespace vernier
