#include "engine/passes/training.h"

#include "engine/core/error.h"
#include "engine/ops/add.h"
#include "engine/ops/cast.h"
#include "engine/ops/dropout.h"
#include "engine/ops/guard.h"
#include "engine/passes/autodiff.h"

namespace vernier {
namespace {

/// Makes what is built next belong to the parameter's module.
void build_beside(Tensor parameter, Phase phase) {
    Builder& builder = parameter.builder();
    builder.set_origin({builder.graph()[parameter.id()].origin.module, phase, {}});
}

std::string name_of(Tensor value) {
    return value.builder().graph()[value.id()].name;
}

Tensor loss_of(Builder& builder) {
    const Graph& graph = builder.graph();
    const std::optional<ValueId> loss = graph.find(port::loss);
    if (!loss || !graph[*loss].producer || graph[*loss].type.shape.rank() != 0) {
        throw bad_input("a graph to train must compute a scalar output named {}", port::loss);
    }
    return {builder, *loss};
}

/// Makes each parameter's gradient start from the sum so far, so that every contribution is added to it in place.
std::vector<Seed> running_sums(const Tensors& parameters) {
    std::vector<Seed> seeds;
    for (const Tensor& parameter : parameters) {
        build_beside(parameter, Phase::Backward);
        seeds.push_back(
            {parameter, parameter.builder().source(name_of(parameter) + suffix::gradient_sum, parameter.type(),
                                                   Role::Gradient, {Meaning::Gradient, name_of(parameter)})});
    }
    return seeds;
}

/// A gradient lasts, and has the policy's type for gradients. One that is a view of another tensor, or that has only
/// passed through a sum, would share both with an activation's.
Tensor in_own_memory(Tensor parameter, Tensor gradient) {
    const Graph& graph = parameter.builder().graph();
    const Value& value = graph[gradient.id()];
    const bool is_borrowed = !value.producer || graph[*value.producer].op->is_view() ||
                             value.meaning.kind != Meaning::Gradient || value.meaning.of != name_of(parameter);
    build_beside(parameter, Phase::Backward);
    return is_borrowed ? emit(ops::Cast{}, {gradient})[0] : gradient;
}

void keep_gradient(Tensor parameter, Tensor gradient, std::optional<Tensor> running_sum) {
    Builder& builder = parameter.builder();
    const std::string name = name_of(parameter) + suffix::gradient;
    if (!running_sum) {
        builder.graph().label(gradient.id(), name, Role::Gradient, {Meaning::Gradient, name_of(parameter)});
    } else if (gradient.id() != running_sum->id()) {
        builder.update(*running_sum, gradient);
    } else {
        return; // The loss does not depend on this parameter.
    }
    builder.output(name, gradient);
}

/// Appends the optimizer's phase: the guard as it is made, and then the updates if they are asked for.
class OptimizerBuilder {
public:
    OptimizerBuilder(Builder& builder, std::vector<TrainedParameter> trained, double clip, Resolver& resolver)
        : builder_(&builder),
          resolver_(&resolver),
          trained_(std::move(trained)),
          loss_scale_(find(port::loss_scale)),
          gradient_scale_(add_guard(clip)),
          learning_rate_(builder.input(port::learning_rate, gradient_scale_.type(), Meaning::Control)) {}

    void add_updates(const TrainingRecipe& recipe) {
        if (std::holds_alternative<ops::AdamWOptions>(recipe.optimizer)) {
            step_ = builder_->input(port::step, {DType::I32, {}}, Meaning::Control);
        }
        if (resolver_->policy().stochastic) {
            key_ = builder_->input(port::rounding_key, ops::random_key_type(), Meaning::Control);
        }
        for (Index i = 0; i < std::ssize(trained_); ++i) {
            if (!recipe.sharding.shards_optimizer || trained_[i].owner == recipe.sharding.rank) {
                std::visit([&](auto options) { add_update(i, options); }, recipe.optimizer);
            }
        }
    }

private:
    [[nodiscard]] Tensor tensor(ValueId id) const { return {*builder_, id}; }

    [[nodiscard]] std::optional<Tensor> find(std::string_view name) const {
        const std::optional<ValueId> id = builder_->graph().find(name);
        return id ? std::optional(tensor(*id)) : std::nullopt;
    }

    [[nodiscard]] static Tensors with(Tensors operands, std::optional<Tensor> last) {
        if (last) {
            operands.push_back(*last);
        }
        return operands;
    }

    /// Returns what the gradients are to be multiplied by. A gradient that is not finite shows in the norm, so the
    /// check for one takes no pass of its own.
    Tensor add_guard(double clip) {
        Tensors sums;
        for (const TrainedParameter& each : trained_) {
            build_beside(tensor(each.parameter), Phase::Optimizer);
            sums.push_back(emit(ops::SumSquares{}, with({tensor(each.gradient)}, loss_scale_))[0]);
        }
        builder_->set_origin({"", Phase::Optimizer, {}});
        const Tensors norm_and_factor = emit(ops::ClipFactor(clip), sums);
        const Tensor norm = norm_and_factor[0];
        const Tensors operands{norm_and_factor[1], loss_of(*builder_),
                               builder_->input(port::loss_limit, norm.type(), Meaning::Control), norm,
                               builder_->input(port::norm_limit, norm.type(), Meaning::Control)};
        const Tensor gradient_scale = emit(ops::Guard{}, with(operands, loss_scale_))[0];
        builder_->output(port::grad_norm, norm);
        builder_->output(port::gradient_scale, gradient_scale);
        if (const std::optional<ops::LossScaling>& rules = resolver_->policy().loss_scaling; rules && loss_scale_) {
            const Tensor finite_steps = builder_->source("finite_steps", {DType::I32, {}}, Role::OptimizerState);
            const Tensors next = emit(ops::UpdateScale(*rules), {*loss_scale_, finite_steps, norm});
            builder_->update(*loss_scale_, next[0]);
            builder_->update(finite_steps, next[1]);
        }
        return gradient_scale;
    }

    bool is_low_precision_copy(Tensor parameter) {
        const Policy& policy = resolver_->policy();
        return policy.masters && policy.keeps_low_precision_copies &&
               resolver_->decide(resolver_->site_of(builder_->graph(), parameter.id())).dtype != DType::F32;
    }

    using Moments = std::vector<std::pair<std::string_view, Meaning::Kind>>;

    static Moments moments_of(const ops::AdamWOptions& /*options*/) {
        return {{"mean", Meaning::Momentum}, {"variance", Meaning::Variance}};
    }

    static Moments moments_of(const ops::SgdOptions& options) {
        return options.momentum > 0 ? Moments{{"velocity", Meaning::Momentum}} : Moments{};
    }

    template <class Options>
    void add_update(Index index, Options options) {
        using Optimizer = std::conditional_t<std::is_same_v<Options, ops::AdamWOptions>, ops::AdamW, ops::Sgd>;
        const Tensor parameter = tensor(trained_[index].parameter);
        const Tensor gradient = tensor(trained_[index].gradient);
        build_beside(parameter, Phase::Optimizer);
        if (parameter.shape().rank() < 2) {
            options.weight_decay = 0;
        }
        const ops::Storing storing{is_low_precision_copy(parameter), key_ ? std::optional(index) : std::nullopt};

        // In the order of the op's outputs.
        Tensors states{storing.low_precision_copy
                           ? builder_->source(name_of(parameter) + suffix::master, parameter.type(), Role::Master,
                                              {Meaning::Master, name_of(parameter)})
                           : parameter};
        Tensors operands{states[0], gradient, gradient_scale_, learning_rate_};
        for (const auto& [name, kind] : moments_of(options)) {
            states.push_back(builder_->source(fmt::format("{}.{}", name_of(parameter), name), parameter.type(),
                                              Role::OptimizerState, {kind, name_of(parameter)}));
            operands.push_back(states.back());
        }
        if (storing.low_precision_copy) {
            states.push_back(parameter);
        }
        const Tensors next = emit(Optimizer(options, storing), with(with(operands, step_), key_));
        for (std::size_t i = 0; i < states.size(); ++i) {
            builder_->update(states[i], next[i]);
        }
    }

    Builder* builder_;
    Resolver* resolver_;
    std::vector<TrainedParameter> trained_;
    std::optional<Tensor> loss_scale_;
    Tensor gradient_scale_;
    Tensor learning_rate_;
    std::optional<Tensor> step_;
    std::optional<Tensor> key_;
};

} // namespace

Graph add_backward(Graph forward, bool accumulate, bool scales_loss, const Sparsity& sparsity, const Frozen& frozen) {
    Builder builder(std::move(forward));
    const Tensor loss = loss_of(builder);
    Tensors parameters = builder.tensors(builder.graph().sources(Role::Parameter));
    std::erase_if(parameters, [&](Tensor parameter) { return frozen.contains(name_of(parameter)); });
    Tensor loss_weight = builder.input(port::loss_weight, loss.type(), Meaning::Control);
    if (scales_loss) {
        builder.set_origin({"", Phase::Backward, {}});
        loss_weight = emit(ops::ScaleLoss{},
                           {loss_weight, builder.source(port::loss_scale, loss.type(), Role::OptimizerState)})[0];
    }
    std::vector<Seed> seeds = accumulate ? running_sums(parameters) : std::vector<Seed>{};
    seeds.push_back({loss, loss_weight});
    const GradientList gradients = differentiate(builder, seeds, parameters);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (const std::optional<Tensor>& gradient = gradients[i]) {
            const Tensor own = accumulate ? *gradient : in_own_memory(parameters[i], *gradient);
            keep_gradient(parameters[i], masked_gradient(parameters[i], own, sparsity),
                          accumulate ? std::optional(seeds[i].gradient) : std::nullopt);
        }
    }
    return builder.finish();
}

Graph add_optimizer(Graph graph, const TrainingRecipe& recipe, Resolver& resolver) {
    std::vector<TrainedParameter> trained = trained_parameters(graph, recipe.sharding.ranks);
    if (trained.empty()) {
        throw bad_input("the loss depends on no parameter");
    }
    Builder builder(std::move(graph));
    OptimizerBuilder optimizer(builder, std::move(trained), recipe.clip, resolver);
    if (recipe.updates) {
        optimizer.add_updates(recipe);
    }
    return builder.finish();
}

} // namespace vernier
