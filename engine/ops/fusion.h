#pragma once

#include "engine/graph/graph.h"

namespace vernier::ops {

/// One node that can stand for several. Its inputs and outputs are values of the graph that was searched.
struct Fusion {
    std::vector<NodeId> replaced;
    OpPtr op;
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
};

/// Looks for its pattern starting at one node. No input of a match may depend on an output of it.
using FusionRule = std::optional<Fusion> (*)(const Graph&, const Uses&, NodeId start);

/// A node together with its op, when that op is of the type that a rule is looking for.
template <class ConcreteOp>
struct Match {
    NodeId id{};
    const Node* node = nullptr;
    const ConcreteOp* op = nullptr;

    explicit operator bool() const { return op != nullptr; }
};

template <class ConcreteOp>
Match<ConcreteOp> match(const Graph& graph, std::optional<NodeId> id) {
    if (!id) {
        return {};
    }
    return {*id, &graph[*id], dynamic_cast<const ConcreteOp*>(graph[*id].op.get())};
}

/// The first reader of `value` with this op.
template <class ConcreteOp>
Match<ConcreteOp> match_reader(const Graph& graph, const Uses& uses, ValueId value) {
    for (const NodeId reader : uses.readers(value)) {
        if (const auto found = match<ConcreteOp>(graph, reader)) {
            return found;
        }
    }
    return {};
}

/// The operand of a two-operand node that is not `value`.
inline ValueId other_operand(const Node& node, ValueId value) {
    return node.inputs[node.inputs[0] == value ? 1 : 0];
}

} // namespace vernier::ops
