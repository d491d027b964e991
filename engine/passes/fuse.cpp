#include "engine/passes/fuse.h"

#include "engine/graph/rewriter.h"
#include "engine/ops/registry.h"

#include <algorithm>

namespace vernier {
namespace {

Origin merged_origin(const Graph& graph, const std::vector<NodeId>& nodes) {
    Origin origin = graph[nodes.front()].origin;
    for (const NodeId id : nodes) {
        origin.add_sources_of(graph[id].origin);
    }
    return origin;
}

/// A graph's nodes, with each match gathered in the place of the last node that it replaces.
class FusedNodes {
public:
    explicit FusedNodes(const Graph& graph)
        : graph_(&graph), nodes_(graph.nodes()), home_(graph.node_ids()), claimed_(nodes_.size()) {}

    void try_apply(const ops::Fusion& fusion) {
        if (std::ranges::any_of(fusion.replaced, [&](NodeId id) { return claimed_[index_of(id)]; })) {
            return;
        }
        const NodeId last = std::ranges::max(fusion.replaced);
        nodes_[index_of(last)] = {fusion.op, fusion.inputs, fusion.outputs, merged_origin(*graph_, fusion.replaced)};
        for (const NodeId id : fusion.replaced) {
            claimed_[index_of(id)] = true;
            home_[index_of(id)] = last;
        }
    }

    [[nodiscard]] bool has_changed() const { return std::ranges::count(claimed_, true) > 0; }

    [[nodiscard]] Graph build() const {
        Rewriter rewriter(*graph_);
        for (const NodeId id : graph_->node_ids()) {
            if (home_[index_of(id)] == id) {
                copy_with_inputs(rewriter, id);
            }
        }
        return rewriter.finish();
    }

private:
    /// A fused node may be needed before its turn, by a reader of one of its early outputs.
    void copy_with_inputs(Rewriter& rewriter, NodeId id) const {
        const Node& node = nodes_[index_of(home_[index_of(id)])];
        if (rewriter.has(node.outputs[0])) {
            return;
        }
        for (const ValueId input : node.inputs) {
            if (const std::optional<NodeId> producer = (*graph_)[input].producer) {
                copy_with_inputs(rewriter, *producer);
            }
        }
        rewriter.copy(node);
    }

    const Graph* graph_;
    std::vector<Node> nodes_;
    std::vector<NodeId> home_;
    std::vector<bool> claimed_;
};

void apply_rule(Graph& graph, ops::FusionRule rule, const Supports& supports) {
    const Uses uses(graph);
    FusedNodes nodes(graph);
    for (const NodeId id : graph.node_ids()) {
        const std::optional<ops::Fusion> fusion = rule(graph, uses, id);
        if (fusion && supports(*fusion->op, {graph.types(fusion->inputs), graph.types(fusion->outputs)})) {
            nodes.try_apply(*fusion);
        }
    }
    if (nodes.has_changed()) {
        graph = nodes.build();
    }
}

} // namespace

Graph fuse(Graph graph, const Supports& supports) {
    for (const ops::RegisteredOp& op : ops::registry()) {
        for (const ops::FusionRule rule : {op.trimming, op.fusion}) {
            if (rule != nullptr) {
                apply_rule(graph, rule, supports);
            }
        }
    }
    return graph;
}

Graph decompose(const Graph& graph, const Supports& supports) {
    Rewriter rewriter(graph);
    for (const Node& node : graph.nodes()) {
        if (node.op->is_fused() && !supports(*node.op, graph.signature(node))) {
            rewriter.builder().set_origin(node.origin);
            rewriter.replace(node.outputs, node.op->decompose(rewriter(node.inputs)));
        } else {
            rewriter.copy(node);
        }
    }
    return rewriter.finish();
}

} // namespace vernier
