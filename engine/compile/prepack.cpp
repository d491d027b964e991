#include "engine/compile/prepack.h"

#include <algorithm>

namespace vernier {

void prepack(Graph& graph, const Target& target, const std::set<std::string>& constant) {
    if (constant.empty()) {
        return;
    }
    const Uses uses(graph);
    const auto can_run = [&](NodeId id) {
        const Node& node = graph[id];
        return std::holds_alternative<KernelChoice>(target.select(*node.op, graph.signature(node)));
    };
    for (const ValueId id : graph.sources(Role::Parameter)) {
        if (!constant.contains(graph[id].name) || uses.escapes(id) || uses.readers(id).empty()) {
            continue;
        }
        const Node& first = graph[uses.readers(id).front()];
        const Index input = std::ranges::find(first.inputs, id) - first.inputs.begin();
        if (const PanelLayout panels = target.preferred_panels(*first.op, graph.signature(first), input)) {
            graph.store_in_panels(id, panels);
            if (!std::ranges::all_of(uses.readers(id), can_run)) {
                graph.store_in_panels(id, {});
            }
        }
    }
}

} // namespace vernier
