#include "engine/backends/gpu/kernel_builder.h"
#include "engine/ops/guard.h"
#include "engine/ops/optimizer.h"

#include <cmath>

namespace vernier::gpu {
namespace {

using namespace ops::optimizer_input;

constexpr const char* on_the_gpu = "scalar arithmetic on the GPU";

Outcome sum_squares(const ops::SumSquares& /*op*/, NodeWriter& node) {
    const Index count = flat(node.in(0)).columns;
    node.add_to_many(SumSquares{.count = count,
                                .x = node.in(0).values,
                                .loss_scale = node.input_count() > 1 ? node.scalar(1) : nullptr,
                                .parts = node.scratch<double>(ceil_div(count, SumSquares::block_elements)),
                                .sum = node.scalar_out(0)});
    return "fixed parts, with no atomics; neighbouring steps share a launch";
}

Outcome clip_factor(const ops::ClipFactor& op, NodeWriter& node) {
    std::vector<const float*> sums(node.input_count());
    for (Index i = 0; i < node.input_count(); ++i) {
        sums[i] = node.scalar(i);
    }
    node.add(ClipFactor{node.table(sums), std::ssize(sums), op.max_norm, node.scalar_out(0), node.scalar_out(1)});
    return on_the_gpu;
}

Outcome scale_loss(const ops::ScaleLoss& /*op*/, NodeWriter& node) {
    node.add(ScaleLoss{node.scalar(0), node.scalar(1), node.scalar_out(0)});
    return on_the_gpu;
}

Outcome guard(const ops::Guard& /*op*/, NodeWriter& node) {
    using enum ops::Guard::Input;
    node.add(Guard{node.scalar(ClipFactor), node.scalar(Loss), node.scalar(LossLimit), node.scalar(Norm),
                   node.scalar(NormLimit), node.input_count() > Scale ? node.scalar(Scale) : nullptr,
                   node.scalar_out(0)});
    return on_the_gpu;
}

Outcome update_scale(const ops::UpdateScale& op, NodeWriter& node) {
    const ops::LossScaling& rules = op.rules;
    node.add(UpdateScale{node.scalar(0), node.integers(1), node.scalar(2), rules.growth, rules.backoff, rules.floor,
                         rules.ceiling, rules.interval, node.scalar_out(0), node.integers_out(1)});
    return on_the_gpu;
}

WeightUpdate update_of(const NodeWriter& node, Index moments, const ops::Storing& storing, double weight_decay) {
    WeightUpdate update{.count = flat(node.in(Weight)).columns,
                        .gradient = node.in(Gradient).values,
                        .gradient_scale = node.scalar(GradientScale),
                        .learning_rate = node.scalar(LearningRate),
                        .weight_decay = static_cast<float>(weight_decay),
                        .weight = {node.in(Weight).values, node.out(0).values},
                        .low_precision_copy = storing.low_precision_copy ? node.out(moments + 1).values : Address{}};
    for (Index i = 0; i < moments; ++i) {
        update.moments[i] = {node.in(Mean + i).values, node.out(1 + i).values};
    }
    if (storing.dither_site) {
        update.dither = {node.integers(node.input_count() - 1), storing.label()};
    }
    return update;
}

constexpr const char* fused_update =
    "unscaling, clipping, the skip, the update and the low-precision copy in one pass; neighbouring "
    "steps share a launch";

Outcome adamw(const ops::AdamW& op, NodeWriter& node) {
    const ops::AdamWOptions& o = op.options;
    node.add_to_many(AdamW{update_of(node, 2, op.storing, o.weight_decay), node.integers(StepNumber),
                           static_cast<float>(std::log(o.beta1)), static_cast<float>(std::log(o.beta2)),
                           static_cast<float>(1 - o.beta1), static_cast<float>(1 - o.beta2),
                           static_cast<float>(o.beta2), static_cast<float>(o.epsilon)});
    return fused_update;
}

Outcome sgd(const ops::Sgd& op, NodeWriter& node) {
    node.add_to_many(Sgd{update_of(node, op.states(), op.storing, op.options.weight_decay),
                         static_cast<float>(op.options.momentum), op.options.nesterov});
    return fused_update;
}

} // namespace

void add_optimizer_builders(LoweringTable& table) {
    table.add(sum_squares);
    table.add(clip_factor);
    table.add(scale_loss);
    table.add(guard);
    table.add(update_scale);
    table.add(adamw);
    table.add(sgd);
}

} // namespace vernier::gpu
