#include "engine/passes/simplify.h"

#include "engine/graph/rewriter.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace vernier {
namespace {

std::vector<NodeId> live_nodes(const Graph& graph, const Uses& uses) {
    std::vector<bool> live(graph.nodes().size());
    const auto is_needed = [&](ValueId value) {
        return uses.escapes(value) ||
               std::ranges::any_of(uses.readers(value), [&](NodeId id) { return live[index_of(id)]; });
    };
    for (Index i = std::ssize(live) - 1; i >= 0; --i) {
        live[i] = std::ranges::any_of(graph.nodes()[i].outputs, is_needed);
    }
    std::vector<NodeId> ids = graph.node_ids();
    std::erase_if(ids, [&](NodeId id) { return !live[index_of(id)]; });
    return ids;
}

using Expression = std::tuple<std::string_view, std::string, std::vector<ValueId>>;

Expression expression_of(const Node& node, const Tensors& inputs) {
    std::vector<ValueId> ids;
    for (const Tensor& input : inputs) {
        ids.push_back(input.id());
    }
    return {node.op->name(), node.op->attributes(), ids};
}

} // namespace

Graph without_dead_nodes(const Graph& graph) {
    Rewriter rewriter(graph);
    for (const NodeId id : live_nodes(graph, Uses(graph))) {
        rewriter.copy(graph[id]);
    }
    return rewriter.finish();
}

Graph simplify(const Graph& graph) {
    const Uses uses(graph);
    const auto escapes = [&](const Node& node) {
        return std::ranges::any_of(node.outputs, [&](ValueId output) { return uses.escapes(output); });
    };
    Rewriter rewriter(graph);
    std::map<Expression, const Node*> seen;
    for (const NodeId id : live_nodes(graph, uses)) {
        const Node& node = graph[id];
        const auto [first, is_new] = seen.emplace(expression_of(node, rewriter(node.inputs)), &node);
        // What outlives the run has a name and a place of its own, so it is never merged.
        if (is_new || escapes(node) || escapes(*first->second)) {
            rewriter.copy(node);
        } else {
            rewriter.replace(node.outputs, rewriter(first->second->outputs));
        }
    }
    return rewriter.finish();
}

} // namespace vernier
