#pragma once

#include "engine/graph/graph.h"

#include <utility>

namespace vernier {

class Builder;

/// A handle to a value of the graph being built. It is valid as long as its Builder.
class Tensor {
public:
    Tensor(Builder& builder, ValueId id) : builder_(&builder), id_(id) {}

    [[nodiscard]] Builder& builder() const { return *builder_; }
    [[nodiscard]] ValueId id() const { return id_; }
    // By value, because adding a node moves the graph's values.
    [[nodiscard]] TensorType type() const;
    [[nodiscard]] Shape shape() const { return type().shape; }

private:
    Builder* builder_;
    ValueId id_;
};

/// Adds to a graph, stamping everything with the current origin.
class Builder {
public:
    Builder() = default;
    explicit Builder(Graph graph) : graph_(std::move(graph)) {}
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;
    ~Builder() = default;

    [[nodiscard]] Graph& graph() { return graph_; }
    [[nodiscard]] Graph finish() { return std::move(graph_); }

    [[nodiscard]] const Origin& origin() const { return origin_; }
    void set_origin(Origin origin) { origin_ = std::move(origin); }

    Tensor source(std::string name, TensorType type, Role role, Meaning meaning = {});
    Tensor input(std::string name, TensorType type, Meaning::Kind kind = Meaning::Plain) {
        return source(std::move(name), std::move(type), Role::Input, {kind});
    }
    /// Named after the current module: "weight" in "lm_head" is "lm_head.weight".
    Tensor parameter(std::string_view name, TensorType type);
    void output(std::string name, Tensor value) { graph_.add_output(std::move(name), value.id()); }
    /// Declares that `next` replaces `state`, whose name and role it takes.
    void update(Tensor state, Tensor next);

    Tensors apply(OpPtr op, const Tensors& inputs);
    Tensors tensors(const std::vector<ValueId>& ids);

private:
    Graph graph_;
    Origin origin_;
};

/// While it lives, what is built belongs to the submodule `name` of the current module.
class ModuleScope {
public:
    ModuleScope(Builder& builder, std::string_view name);
    ~ModuleScope() { builder_->set_origin(std::move(outer_)); }
    ModuleScope(const ModuleScope&) = delete;
    ModuleScope& operator=(const ModuleScope&) = delete;

private:
    Builder* builder_;
    Origin outer_;
};

/// Adds a node to the graph that `inputs` belong to, and returns its outputs.
template <class ConcreteOp>
Tensors emit(ConcreteOp op, const Tensors& inputs) {
    return inputs.front().builder().apply(std::make_shared<const ConcreteOp>(std::move(op)), inputs);
}

/// What an op's gradient rule is given. A gradient that nobody needs is removed later, so a rule may build them all.
struct GradientRequest {
    Tensors inputs;
    Tensors outputs;
    GradientList output_gradients;

    /// The gradient of an output that the loss must depend on.
    [[nodiscard]] Tensor incoming(Index output = 0) const;
};

} // namespace vernier
