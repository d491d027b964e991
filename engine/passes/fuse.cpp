#include "engine/passes/fuse.h"

#include "engine/graph/rewriter.h"
#include "engine/ops/registry.h"

#include <algorithm>

namespace vernier {
namespace {

bool is_within(const std::string& module, const std::string& outer) {
    return outer.empty() || module == outer || module.starts_with(outer + ".");
}

Origin merged_origin(const Graph& graph, const std::vector<NodeId>& nodes, bool spans_modules) {
    Origin origin = graph[nodes.front()].origin;
    for (const NodeId id : nodes) {
        origin.add_sources_of(graph[id].origin);
        while (spans_modules && !graph[id].op->product_operands().empty() &&
               !is_within(graph[id].origin.module, origin.module)) {
            const std::size_t dot = origin.module.rfind('.');
            origin.module.resize(dot == std::string::npos ? 0 : dot);
        }
    }
    return origin;
}

/// A graph's nodes, with each match gathered in the place of the last node that it replaces.
class FusedNodes {
public:
    explicit FusedNodes(const Graph& graph)
        : graph_(&graph), nodes_(graph.nodes()), home_(graph.node_ids()), claimed_(nodes_.size()) {}

    void try_apply(const ops::Fusion& fusion, bool spans_modules) {
        if (std::ranges::any_of(fusion.replaced, [&](NodeId id) { return claimed_[index_of(id)]; })) {
            return;
        }
        const NodeId last = std::ranges::max(fusion.replaced);
        nodes_[index_of(last)] = {fusion.op, fusion.inputs, fusion.outputs,
                                  merged_origin(*graph_, fusion.replaced, spans_modules),
                                  (*graph_)[fusion.replaced.front()].arithmetic};
        for (const NodeId id : fusion.replaced) {
            claimed_[index_of(id)] = true;
            home_[index_of(id)] = last;
        }
    }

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

std::vector<ops::Fusion> matches_of(ops::FusionRule rule, const Graph& graph, const Uses& uses,
                                    const Supports& supports) {
    std::vector<ops::Fusion> matches;
    for (const NodeId id : graph.node_ids()) {
        std::optional<ops::Fusion> fusion = rule(graph, uses, id);
        if (fusion && supports(*fusion->op, {graph.types(fusion->inputs), graph.types(fusion->outputs)})) {
            matches.push_back(std::move(*fusion));
        }
    }
    return matches;
}

} // namespace

Graph apply_fusions(Graph graph, const std::vector<ops::Fusion>& fusions, bool spans_modules) {
    if (fusions.empty()) {
        return graph;
    }
    FusedNodes nodes(graph);
    for (const ops::Fusion& fusion : fusions) {
        nodes.try_apply(fusion, spans_modules);
    }
    return nodes.build();
}

Graph fuse(Graph graph, const Supports& supports) {
    Uses uses(graph);
    for (const ops::RegisteredOp& op : ops::registry()) {
        for (const ops::FusionRule rule : {op.trimming, op.fusion}) {
            if (const auto matches =
                    rule != nullptr ? matches_of(rule, graph, uses, supports) : std::vector<ops::Fusion>{};
                !matches.empty()) {
                graph = apply_fusions(std::move(graph), matches);
                uses = Uses(graph);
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
