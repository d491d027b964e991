#include "engine/passes/sharding.h"

#include "engine/graph/meaning.h"

#include <algorithm>
#include <numeric>

namespace vernier {

std::vector<Index> owners_of(const std::vector<Index>& sizes, Index ranks) {
    std::vector<Index> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index tensor) { return std::pair(-sizes[tensor], tensor); });
    std::vector<Index> loads(ranks);
    std::vector<Index> owners(sizes.size());
    for (const Index tensor : order) {
        owners[tensor] = std::ranges::min_element(loads) - loads.begin();
        loads[owners[tensor]] += sizes[tensor];
    }
    const Index fullest = std::ranges::max_element(loads) - loads.begin();
    std::ranges::transform(owners, owners.begin(), [&](Index owner) { return (owner + ranks - fullest) % ranks; });
    return owners;
}

std::vector<TrainedParameter> trained_parameters(const Graph& graph, Index ranks) {
    std::vector<TrainedParameter> trained;
    std::vector<Index> sizes;
    for (const ValueId parameter : graph.sources(Role::Parameter)) {
        if (const std::optional<ValueId> gradient = graph.find(graph[parameter].name + suffix::gradient)) {
            trained.push_back({parameter, *gradient});
            sizes.push_back(graph[parameter].type.shape.elements());
        }
    }
    const std::vector<Index> owners = owners_of(sizes, ranks);
    for (std::size_t i = 0; i < trained.size(); ++i) {
        trained[i].owner = owners[i];
    }
    return trained;
}

} // namespace vernier
