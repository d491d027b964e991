#include "engine/graph/builder.h"

#include "engine/core/error.h"

namespace vernier {
namespace {

std::string joined(const std::string& path, std::string_view name) {
    return path.empty() ? std::string(name) : fmt::format("{}.{}", path, name);
}

} // namespace

TensorType Tensor::type() const {
    return builder_->graph()[id_].type;
}

Tensor Builder::source(std::string name, TensorType type, Role role, Meaning meaning) {
    return {*this, graph_.add_source(std::move(name), std::move(type), role, origin_, std::move(meaning))};
}

Tensor Builder::parameter(std::string_view name, TensorType type) {
    return source(joined(origin_.module, name), std::move(type), Role::Parameter);
}

void Builder::update(Tensor state, Tensor next) {
    const Value& current = graph_[state.id()];
    graph_.label(next.id(), current.name + "'", current.role, {current.meaning.kind, current.meaning.of, current.name});
    graph_.add_update(state.id(), next.id());
}

Tensors Builder::apply(OpPtr op, const Tensors& inputs) {
    std::vector<ValueId> ids;
    for (const Tensor& input : inputs) {
        ensure(&input.builder() == this, "a node's operands belong to its graph");
        ids.push_back(input.id());
    }
    const NodeId node = graph_.add_node(std::move(op), std::move(ids), origin_);
    return tensors(graph_[node].outputs);
}

Tensors Builder::tensors(const std::vector<ValueId>& ids) {
    Tensors result;
    for (const ValueId id : ids) {
        result.emplace_back(*this, id);
    }
    return result;
}

ModuleScope::ModuleScope(Builder& builder, std::string_view name) : builder_(&builder), outer_(builder.origin()) {
    builder.set_origin({joined(outer_.module, name), outer_.phase, outer_.sources});
}

Tensor GradientRequest::incoming(Index output) const {
    const std::optional<Tensor>& gradient = output_gradients.at(output);
    if (!gradient) {
        throw bad_input("{} has no gradient, because the loss does not depend on it",
                        outputs[output].builder().graph()[outputs[output].id()].name);
    }
    return *gradient;
}

} // namespace vernier
