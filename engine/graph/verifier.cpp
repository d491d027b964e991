#include "engine/graph/verifier.h"

#include "engine/core/error.h"

#include <set>

namespace vernier {
namespace {

class Verifier {
public:
    Verifier(const Graph& graph, std::string_view after) : graph_(&graph), after_(after) {}

    void check_nodes() const {
        for (const NodeId id : graph_->node_ids()) {
            const Node& node = (*graph_)[id];
            const bool in_optimizer = node.origin.phase == Phase::Optimizer;
            for (const ValueId input : node.inputs) {
                const Value& value = (*graph_)[input];
                require(!value.producer || *value.producer < id, input, "is read before it is written");
                require(in_optimizer || value.origin.phase != Phase::Optimizer, input, "is read before its phase");
            }
            const Signature types = graph_->signature(node);
            require(as_reals(node.op->infer(as_reals(types.inputs))) == as_reals(types.outputs), node.outputs[0],
                    "has not the type of its op");
        }
    }

    void check_names() const {
        std::set<std::string_view> sources;
        for (const ValueId id : graph_->value_ids()) {
            const Value& value = (*graph_)[id];
            require(value.producer || sources.insert(value.name).second, id, "names two sources");
            require(value.producer || value.role != Role::Activation, id, "is an activation that nothing computes");
        }
        std::set<std::string_view> outputs;
        for (const Output& output : graph_->outputs()) {
            require(outputs.insert(output.name).second, output.value, "shares its output's name");
        }
    }

    void check_updates() const {
        std::set<ValueId> seen;
        for (const Update& update : graph_->updates()) {
            const Value& state = (*graph_)[update.state];
            const Value& next = (*graph_)[update.next];
            require(!state.producer && is_persistent(state.role), update.state, "is updated, but is no state");
            require(next.producer && next.type == state.type, update.next, "cannot take the place of its state");
            require(seen.insert(update.state).second && seen.insert(update.next).second, update.state,
                    "is in two updates");
        }
    }

private:
    void require(bool holds, ValueId value, std::string_view fault) const {
        if (!holds) {
            internal_fault(fmt::format("after {}: {} {}", after_, (*graph_)[value].name, fault));
        }
    }

    const Graph* graph_;
    std::string_view after_;
};

} // namespace

void verify(const Graph& graph, std::string_view after) {
    const Verifier verifier(graph, after);
    verifier.check_nodes();
    verifier.check_names();
    verifier.check_updates();
}

} // namespace vernier
