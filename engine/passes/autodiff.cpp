#include "engine/passes/autodiff.h"

#include "engine/core/error.h"
#include "engine/graph/meaning.h"
#include "engine/ops/add.h"

#include <algorithm>

namespace vernier {
namespace {

/// Marks the values that depend on one of `wanted`.
std::vector<bool> downstream_of(const Graph& graph, const Tensors& wanted) {
    std::vector<bool> marked(graph.values().size());
    for (const Tensor& value : wanted) {
        marked[index_of(value.id())] = true;
    }
    for (const Node& node : graph.nodes()) {
        if (std::ranges::any_of(node.inputs, [&](ValueId id) { return marked[index_of(id)]; })) {
            for (const ValueId output : node.outputs) {
                marked[index_of(output)] = true;
            }
        }
    }
    return marked;
}

class Backward {
public:
    Backward(Builder& builder, const Tensors& wanted)
        : builder_(&builder), needed_(downstream_of(builder.graph(), wanted)), sums_(needed_.size()) {}

    [[nodiscard]] std::optional<Tensor> gradient_of(ValueId value) const { return sums_[index_of(value)]; }

    void contribute(ValueId value, Tensor gradient) {
        if (!needed_[index_of(value)]) {
            return;
        }
        ensure(gradient.type() == builder_->graph()[value].type, "a gradient has the type of its value");
        std::optional<Tensor>& sum = sums_[index_of(value)];
        name_after(value, gradient);
        if (sum) {
            gradient = ops::add(*sum, gradient);
            name_after(value, gradient);
        }
        sum = gradient;
    }

    void propagate(NodeId id) {
        const Node node = builder_->graph()[id]; // A copy, because the graph is about to grow.
        GradientRequest request{builder_->tensors(node.inputs), builder_->tensors(node.outputs), {}};
        for (const ValueId output : node.outputs) {
            request.output_gradients.push_back(gradient_of(output));
        }
        if (std::ranges::none_of(request.output_gradients, [](const auto& each) { return each.has_value(); })) {
            return;
        }
        builder_->set_origin({node.origin.module, Phase::Backward, node.origin.sources});
        first_unnamed_ = std::ssize(builder_->graph().values());
        const GradientList gradients = node.op->gradient(request);
        ensure(gradients.size() == node.inputs.size(), "a gradient rule answers for every input");
        for (std::size_t i = 0; i < gradients.size(); ++i) {
            if (const std::optional<Tensor>& gradient = gradients[i]) {
                contribute(node.inputs[i], *gradient);
            }
        }
    }

private:
    /// A gradient that merely passes through a node keeps the name that it has.
    void name_after(ValueId value, Tensor gradient) {
        Graph& graph = builder_->graph();
        if (index_of(gradient.id()) >= first_unnamed_) {
            graph.label(gradient.id(), graph[value].name + suffix::gradient, Role::Activation,
                        {Meaning::Gradient, graph[value].name});
        }
    }

    Builder* builder_;
    std::vector<bool> needed_;
    GradientList sums_;
    Index first_unnamed_ = std::ssize(needed_);
};

} // namespace

GradientList differentiate(Builder& builder, const std::vector<Seed>& seeds, const Tensors& wanted) {
    const Origin outer = builder.origin();
    const std::vector<NodeId> forward = builder.graph().node_ids();
    Backward backward(builder, wanted);
    for (const Seed& seed : seeds) {
        backward.contribute(seed.value.id(), seed.gradient);
    }
    std::for_each(forward.rbegin(), forward.rend(), [&](NodeId id) { backward.propagate(id); });
    builder.set_origin(outer);

    GradientList gradients;
    for (const Tensor& value : wanted) {
        gradients.push_back(backward.gradient_of(value.id()));
    }
    return gradients;
}

} // namespace vernier
