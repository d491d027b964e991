#include "engine/graph/slice.h"

#include "engine/core/error.h"

#include <algorithm>

namespace vernier {

Graph slice(const Graph& whole, Index first, Index end) {
    ensure(whole.updates().empty(), "a graph to slice updates no state");
    const Uses uses(whole);
    Graph part;
    std::map<ValueId, ValueId> copies;
    const auto copy_of = [&](ValueId id) {
        const auto [copy, is_new] = copies.try_emplace(id);
        if (const Value& value = whole[id]; is_new) {
            copy->second = value.producer
                               ? part.add_source(value.name, value.type, Role::Input, {carried_module})
                               : part.add_source(value.name, value.type, value.role, value.origin, value.meaning);
        }
        return copy->second;
    };
    for (const Node& node : std::span(whole.nodes()).subspan(first, end - first)) {
        std::vector<ValueId> inputs(node.inputs.size());
        std::ranges::transform(node.inputs, inputs.begin(), copy_of);
        const NodeId added = part.add_node(node.op, std::move(inputs), node.origin);
        for (std::size_t i = 0; i < node.outputs.size(); ++i) {
            const ValueId id = node.outputs[i];
            const ValueId copy = copies[id] = part[added].outputs[i];
            part.label(copy, whole[id].name, whole[id].role, whole[id].meaning);
            if (uses.escapes(id) || (!uses.readers(id).empty() && index_of(uses.readers(id).back()) >= end)) {
                part.add_output(whole[id].name, copy);
            }
        }
    }
    return part;
}

} // namespace vernier
