#include "engine/passes/fuse_maps.h"

#include "engine/graph/rewriter.h"
#include "engine/ops/map.h"

#include <algorithm>
#include <set>

namespace vernier {
namespace {

bool is_map(const Node& node) {
    return dynamic_cast<const ops::Map*>(node.op.get()) != nullptr;
}

/// The nodes that become one. The last is its root, and nothing outside reads the others.
class Tree {
public:
    Tree(const Graph& graph, const Uses& uses, NodeId root) : graph_(&graph), root_(&graph[root]), nodes_{root} {
        // From the last to the first, so that a node is asked after all its readers.
        std::set<NodeId, std::greater<>> candidates{root};
        while (!candidates.empty()) {
            const NodeId id = candidates.extract(candidates.begin()).value();
            if (id != root && !try_absorb(uses, id)) {
                continue;
            }
            for (const ValueId input : graph[id].inputs) {
                if (const std::optional<NodeId> producer = graph[input].producer) {
                    candidates.insert(*producer);
                }
            }
        }
    }

    [[nodiscard]] const std::set<NodeId>& nodes() const { return nodes_; }
    /// Sums and activations alone are left for the epilogues of products.
    [[nodiscard]] bool is_worthwhile() const {
        return nodes_.size() > 1 && std::ranges::any_of(nodes_, [&](NodeId id) { return is_map((*graph_)[id]); });
    }

    void emit(Rewriter& rewriter) const {
        const auto [formula, inputs] = compose();
        Origin origin = root_->origin;
        for (const NodeId id : nodes_) {
            origin.add_sources_of((*graph_)[id].origin);
        }
        rewriter.builder().set_origin(origin);
        const TensorType& type = (*graph_)[root_->outputs[0]].type;
        const OpPtr op = std::make_shared<const ops::Map>(formula, type.shape, type.dtype);
        rewriter.replace(root_->outputs, rewriter.builder().apply(op, rewriter(inputs)));
    }

private:
    struct Composition {
        ops::Formula formula;
        std::vector<ValueId> inputs;
    };

    [[nodiscard]] Composition compose() const {
        ops::Formula formula;
        std::vector<ValueId> inputs;
        std::map<ValueId, Index> places;
        for (const NodeId id : nodes_) {
            const Node& node = (*graph_)[id];
            std::vector<Index> operands;
            for (const ValueId input : node.inputs) {
                if (!places.contains(input)) {
                    places[input] = formula.input(std::ssize(inputs));
                    inputs.push_back(input);
                }
                operands.push_back(places[input]);
            }
            places[node.outputs[0]] = formula.include(ops::formula_of(*node.op).value_or(ops::Formula{}), operands);
        }
        std::vector<Index> used;
        Composition whole{formula.pruned(places[root_->outputs[0]], used)};
        std::ranges::transform(used, std::back_inserter(whole.inputs), [&](Index number) { return inputs[number]; });
        return whole;
    }

    bool try_absorb(const Uses& uses, NodeId id) {
        const Node& node = (*graph_)[id];
        const ValueId value = node.outputs[0];
        const bool is_private = !uses.escapes(value) && node.origin.phase == root_->origin.phase &&
                                (*graph_)[value].type.shape == (*graph_)[root_->outputs[0]].type.shape &&
                                std::ranges::all_of(uses.readers(value), [&](NodeId r) { return nodes_.contains(r); });
        if (!ops::formula_of(*node.op) || !(is_private || node.inputs.empty())) {
            return false;
        }
        nodes_.insert(id);
        // The gradient of a forward formula takes up to six steps for each of its own, and one more input.
        const bool is_forward = root_->origin.phase == Phase::Forward;
        const auto [formula, inputs] = compose();
        if (std::ssize(formula.steps()) > ops::Map::most_steps / (is_forward ? 7 : 1) ||
            std::ssize(inputs) > ops::Map::most_inputs - (is_forward ? 1 : 0)) {
            nodes_.erase(id);
        }
        return nodes_.contains(id);
    }

    const Graph* graph_;
    const Node* root_;
    std::set<NodeId> nodes_;
};

} // namespace

bool has_maps(const Graph& graph) {
    return std::ranges::any_of(graph.nodes(), is_map);
}

Graph fuse_maps(const Graph& graph) {
    const Uses uses(graph);
    std::map<NodeId, Tree> trees;
    std::set<NodeId> absorbed;
    for (Index i = std::ssize(graph.nodes()) - 1; i >= 0; --i) {
        const auto id = static_cast<NodeId>(i);
        if (absorbed.contains(id) || !ops::formula_of(*graph[id].op)) {
            continue;
        }
        if (Tree tree(graph, uses, id); tree.is_worthwhile()) {
            absorbed.insert(tree.nodes().begin(), tree.nodes().end());
            trees.emplace(id, std::move(tree));
        }
    }
    Rewriter rewriter(graph);
    for (const NodeId id : graph.node_ids()) {
        if (const auto tree = trees.find(id); tree != trees.end()) {
            tree->second.emit(rewriter);
        } else {
            rewriter.copy(graph[id]);
        }
    }
    return rewriter.finish();
}

} // namespace vernier
