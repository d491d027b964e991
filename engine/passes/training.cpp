#include "engine/passes/training.h"

#include "engine/core/error.h"
#include "engine/ops/add.h"
#include "engine/ops/clip.h"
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

/// Makes each parameter's gradient start from the sum so far, so that every contribution is added to it in place.
std::vector<Seed> running_sums(const Tensors& parameters) {
    std::vector<Seed> seeds;
    for (const Tensor& parameter : parameters) {
        build_beside(parameter, Phase::Backward);
        seeds.push_back({parameter, parameter.builder().source(name_of(parameter) + ".grad_sum", parameter.type(),
                                                               Role::Gradient)});
    }
    return seeds;
}

void keep_gradient(Tensor parameter, Tensor gradient, std::optional<Tensor> running_sum) {
    Builder& builder = parameter.builder();
    const std::string name = name_of(parameter) + port::gradient_suffix;
    if (!running_sum) {
        builder.graph().label(gradient.id(), name, Role::Gradient);
    } else if (gradient.id() != running_sum->id()) {
        builder.update(*running_sum, gradient);
    } else {
        return; // The loss does not depend on this parameter.
    }
    builder.output(name, gradient);
}

struct Trained {
    Tensor parameter;
    Tensor gradient;
};

std::vector<Trained> trained_parameters(Builder& builder) {
    std::vector<Trained> trained;
    for (const Tensor& parameter : builder.tensors(builder.graph().sources(Role::Parameter))) {
        if (const auto gradient = builder.graph().find(name_of(parameter) + port::gradient_suffix)) {
            trained.push_back({parameter, {builder, *gradient}});
        }
    }
    if (trained.empty()) {
        throw bad_input("the loss depends on no parameter");
    }
    return trained;
}

/// The run-time scalars that every update reads.
struct Scalars {
    Tensor gradient_scale;
    Tensor learning_rate;
    Tensor step;
};

Scalars add_scalars(Builder& builder, const std::vector<Trained>& trained, double clip) {
    Tensors sums;
    for (const auto& [parameter, gradient] : trained) {
        build_beside(parameter, Phase::Optimizer);
        sums.push_back(emit(ops::SumSquares{}, {gradient})[0]);
    }
    builder.set_origin({"", Phase::Optimizer, {}});
    const Tensors norm_and_factor = emit(ops::ClipFactor(clip), sums);
    builder.output(port::grad_norm, norm_and_factor[0]);
    return {norm_and_factor[1], builder.input(port::learning_rate, sums[0].type()),
            builder.input(port::step, {DType::I32, {}})};
}

Tensor new_state(Tensor parameter, std::string_view name) {
    return parameter.builder().source(fmt::format("{}.{}", name_of(parameter), name), parameter.type(),
                                      Role::OptimizerState);
}

void add_update(const Trained& trained, const Scalars& scalars, const ops::AdamWOptions& options) {
    const auto [weight, gradient] = trained;
    const Tensor mean = new_state(weight, "mean");
    const Tensor variance = new_state(weight, "variance");
    const Tensors next = emit(ops::AdamW(options), {weight, gradient, scalars.gradient_scale, scalars.learning_rate,
                                                    mean, variance, scalars.step});
    weight.builder().update(weight, next[0]);
    weight.builder().update(mean, next[1]);
    weight.builder().update(variance, next[2]);
}

void add_update(const Trained& trained, const Scalars& scalars, const ops::SgdOptions& options) {
    const auto [weight, gradient] = trained;
    Tensors operands{weight, gradient, scalars.gradient_scale, scalars.learning_rate};
    if (options.momentum > 0) {
        operands.push_back(new_state(weight, "velocity"));
    }
    const Tensors next = emit(ops::Sgd(options), operands);
    weight.builder().update(weight, next[0]);
    if (options.momentum > 0) {
        weight.builder().update(operands.back(), next[1]);
    }
}

} // namespace

Graph add_backward(Graph forward, bool accumulate) {
    const std::optional<ValueId> loss_id = forward.find(port::loss);
    if (!loss_id || !forward[*loss_id].producer || forward[*loss_id].type.shape.rank() != 0) {
        throw bad_input("a graph to train must compute a scalar output named {}", port::loss);
    }
    Builder builder(std::move(forward));
    const Tensor loss(builder, *loss_id);
    const Tensors parameters = builder.tensors(builder.graph().sources(Role::Parameter));
    const Tensor loss_weight = builder.input(port::loss_weight, loss.type());
    std::vector<Seed> seeds = accumulate ? running_sums(parameters) : std::vector<Seed>{};
    seeds.push_back({loss, loss_weight});
    const GradientList gradients = differentiate(builder, seeds, parameters);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (const std::optional<Tensor>& gradient = gradients[i]) {
            keep_gradient(parameters[i], *gradient, accumulate ? std::optional(seeds[i].gradient) : std::nullopt);
        }
    }
    return builder.finish();
}

Graph add_optimizer(Graph graph, const TrainingRecipe& recipe) {
    Builder builder(std::move(graph));
    const std::vector<Trained> all_trained = trained_parameters(builder);
    const Scalars scalars = add_scalars(builder, all_trained, recipe.clip);
    for (const Trained& trained : all_trained) {
        build_beside(trained.parameter, Phase::Optimizer);
        std::visit(
            [&](auto options) {
                if (trained.parameter.shape().rank() < 2) {
                    options.weight_decay = 0;
                }
                add_update(trained, scalars, options);
            },
            recipe.optimizer);
    }
    return builder.finish();
}

} // namespace vernier
