#include "engine/passes/fuse_late.h"

#include "engine/ops/add.h"
#include "engine/ops/joint_matmul.h"
#include "engine/ops/registry.h"
#include "engine/passes/simplify.h"

#include <algorithm>
#include <map>

namespace vernier {
namespace {

using Sum = ops::JointMatMul::Sum;
using Last = ops::Epilogue::Last;

/// Some nodes that together make one sum of products.
struct Chain {
    std::vector<NodeId> nodes;
    Sum sum;
    std::vector<ValueId> factors;
    std::optional<ValueId> bias, addend, preactivation;
    std::vector<ValueId> outputs;

    [[nodiscard]] std::vector<ValueId> inputs() const {
        std::vector<ValueId> all = factors;
        for (const std::optional<ValueId>& operand : {bias, addend, preactivation}) {
            if (operand) {
                all.push_back(*operand);
            }
        }
        return all;
    }
};

/// A weight's gradient stays by itself, so that it is ready for its all-reduce as early as it can be.
std::optional<Chain> chain_of(const Graph& graph, NodeId id) {
    const Node& node = graph[id];
    const std::optional<ops::JointMatMul> op = ops::as_joint(*node.op);
    if (!op || op->sums[0].terms[0].a || node.arithmetic.accumulation != DType::F32) {
        return std::nullopt;
    }
    const Sum& sum = op->sums[0];
    const auto input_if = [&](bool exists, Index i) { return exists ? std::optional(node.inputs[i]) : std::nullopt; };
    return Chain{{id},
                 sum,
                 {node.inputs.begin(), node.inputs.begin() + sum.bias_input()},
                 input_if(sum.epilogue.bias, sum.bias_input()),
                 input_if(sum.epilogue.addend, sum.addend_input()),
                 input_if(sum.epilogue.last == Last::ActivateBackward, sum.preactivation_input()),
                 node.outputs};
}

/// Whether the chain's result need not be stored, because it only goes into a tensor of its type.
bool flows_into(const Graph& graph, const Uses& uses, const Chain& chain, NodeId next) {
    const ValueId result = chain.outputs[0];
    return chain.sum.epilogue.last == Last::Nothing && uses.only_reader(result) == next &&
           graph[result].type == graph[graph[next].outputs[0]].type &&
           graph[chain.nodes[0]].origin.phase == graph[next].origin.phase;
}

bool can_precede(const Graph& graph, const Uses& uses, const Chain& first, const Chain& then) {
    return flows_into(graph, uses, first, then.nodes[0]) && !(first.bias && then.bias) &&
           graph[first.nodes[0]].arithmetic == graph[then.nodes[0]].arithmetic &&
           std::ssize(first.sum.terms) < ops::JointMatMul::most_terms;
}

/// `then` has one term, and its addend is the result of `first`.
Chain followed_by(Chain first, const Chain& then) {
    first.nodes.push_back(then.nodes[0]);
    first.sum.terms.push_back(then.sum.terms[0]);
    first.factors.insert(first.factors.end(), then.factors.begin(), then.factors.end());
    first.bias = first.bias ? first.bias : then.bias;
    first.preactivation = then.preactivation;
    first.sum.epilogue = {first.bias.has_value(), first.addend.has_value(), then.sum.epilogue.last,
                          then.sum.epilogue.activation};
    first.outputs = then.outputs;
    return first;
}

/// An adapter takes the place of its layer's addend, which is then free again for a residual.
void absorb_add(const Graph& graph, const Uses& uses, Chain& chain) {
    const auto add = ops::match<ops::Add>(graph, uses.only_reader(chain.outputs[0]));
    if (add && !chain.addend && flows_into(graph, uses, chain, add.id)) {
        chain.nodes.push_back(add.id);
        chain.addend = ops::other_operand(*add.node, chain.outputs[0]);
        chain.sum.epilogue.addend = true;
        chain.outputs = add.node->outputs;
    }
}

std::vector<ops::Fusion> fusions_of(const std::vector<std::vector<Chain>>& joints) {
    std::vector<ops::Fusion> fusions;
    for (const std::vector<Chain>& chains : joints) {
        ops::Fusion fusion;
        std::vector<Sum> sums;
        for (const Chain& chain : chains) {
            sums.push_back(chain.sum);
            std::ranges::copy(chain.nodes, std::back_inserter(fusion.replaced));
            std::ranges::copy(chain.inputs(), std::back_inserter(fusion.inputs));
            std::ranges::copy(chain.outputs, std::back_inserter(fusion.outputs));
        }
        fusion.op = std::make_shared<ops::JointMatMul>(std::move(sums));
        if (fusion.replaced.size() > 1) {
            fusions.push_back(std::move(fusion));
        }
    }
    return fusions;
}

std::vector<std::vector<Chain>> sums_of_products(const Graph& graph) {
    const Uses uses(graph);
    std::map<ValueId, Chain> by_result;
    for (const NodeId id : graph.node_ids()) {
        if (std::optional<Chain> chain = chain_of(graph, id)) {
            const auto before = chain->addend ? by_result.find(*chain->addend) : by_result.end();
            if (before != by_result.end() && can_precede(graph, uses, before->second, *chain)) {
                chain = followed_by(std::move(by_result.extract(before).mapped()), *chain);
            }
            by_result.emplace(chain->outputs[0], *chain);
        }
    }
    std::vector<std::vector<Chain>> joints;
    for (auto& [result, chain] : by_result) {
        if (chain.nodes.size() > 1) {
            absorb_add(graph, uses, chain);
            joints.push_back({std::move(chain)});
        }
    }
    return joints;
}

/// The layer's input, and not its adapter's.
ValueId widest_left_operand(const Graph& graph, const Chain& chain) {
    ValueId widest = chain.factors[0];
    for (std::size_t i = 2; i < chain.factors.size(); i += 2) {
        widest = graph[chain.factors[i]].type.shape.columns() > graph[widest].type.shape.columns() ? chain.factors[i]
                                                                                                   : widest;
    }
    return widest;
}

/// Nodes at one distance from the sources cannot depend on each other, however many such groups are joined.
std::vector<std::vector<Chain>> products_of_one_operand(const Graph& graph) {
    std::vector<Index> distance(graph.values().size());
    std::map<std::tuple<ValueId, Index, Phase, DType>, std::vector<Chain>> groups;
    for (const NodeId id : graph.node_ids()) {
        const Node& node = graph[id];
        Index own = 0;
        for (const ValueId input : node.inputs) {
            own = std::max(own, distance[index_of(input)] + 1);
        }
        for (const ValueId output : node.outputs) {
            distance[index_of(output)] = own;
        }
        if (std::optional<Chain> chain = chain_of(graph, id)) {
            std::vector<Chain>& group =
                groups[{widest_left_operand(graph, *chain), own, node.origin.phase, node.arithmetic.input}];
            std::size_t terms = chain->sum.terms.size();
            for (const Chain& member : group) {
                terms += member.sum.terms.size();
            }
            if (terms <= ops::JointMatMul::most_terms) {
                group.push_back(std::move(*chain));
            }
        }
    }
    std::vector<std::vector<Chain>> joints;
    joints.reserve(groups.size());
    for (auto& [key, group] : groups) {
        joints.push_back(std::move(group));
    }
    return joints;
}

std::vector<ops::Fusion> late_matches(const Graph& graph) {
    const Uses uses(graph);
    std::vector<ops::Fusion> matches;
    for (const ops::RegisteredOp& op : ops::registry()) {
        for (const NodeId id : op.late_fusion != nullptr ? graph.node_ids() : std::vector<NodeId>{}) {
            if (std::optional<ops::Fusion> fusion = op.late_fusion(graph, uses, id)) {
                matches.push_back(std::move(*fusion));
            }
        }
    }
    return matches;
}

/// Whether each value that would no longer be stored has the type of the result.
bool loses_no_type(const Graph& graph, const ops::Fusion& fusion) {
    return std::ranges::all_of(fusion.replaced, [&](NodeId node) {
        return std::ranges::all_of(graph[node].outputs, [&](ValueId id) {
            return std::ranges::count(fusion.outputs, id) > 0 ||
                   graph[id].type.dtype == graph[fusion.outputs[0]].type.dtype;
        });
    });
}

} // namespace

Graph fuse_late(Graph graph, const Supports& supports, const IsTuned& is_tuned) {
    const auto apply = [&](std::vector<ops::Fusion> fusions) {
        const auto is_tuned_node = [&](NodeId id) { return is_tuned(*graph[id].op, graph.signature(graph[id])); };
        std::erase_if(fusions, [&](const ops::Fusion& fusion) {
            const Signature types{graph.types(fusion.inputs), graph.types(fusion.outputs),
                                  graph[fusion.replaced[0]].arithmetic};
            return !loses_no_type(graph, fusion) || !supports(*fusion.op, types) ||
                   (std::ranges::any_of(fusion.replaced, is_tuned_node) && !is_tuned(*fusion.op, types));
        });
        graph = apply_fusions(std::move(graph), fusions, true);
    };
    apply(fusions_of(sums_of_products(graph)));
    apply(fusions_of(products_of_one_operand(graph)));
    apply(late_matches(graph));
    const Uses uses(graph);
    const auto is_unread = [&](const Node& node) {
        return node.op->is_view() && uses.readers(node.outputs[0]).empty() && !uses.escapes(node.outputs[0]);
    };
    return std::ranges::any_of(graph.nodes(), is_unread) ? without_dead_nodes(graph) : std::move(graph);
}

} // namespace vernier
