#include "engine/backends/cpu/recipe.h"
#include "engine/ops/clip.h"
#include "engine/ops/optimizer.h"

#include <cmath>
#include <numeric>

namespace vernier::cpu {
namespace {

using namespace ops::optimizer_input;

/// Long runs keep the hardware prefetchers up to speed.
constexpr Index grain = 4 * Call::task_floats;

Recipe sum_squares(const ops::SumSquares& /*op*/, const Signature& types, const Machine& /*machine*/) {
    const Index elements = types.inputs[0].shape.elements();
    const Index parts = ceil_div(elements, grain);
    return {"fixed parts, summed in order in fp64", 2 * parts, [=](const Call& call) {
                auto* sums = reinterpret_cast<double*>(call.workspace);
                call.for_ranges(elements, grain, [&](Index first, Index count) {
                    sums[first / grain] = call.kernels->sum_squares(call.in(0) + first, count);
                });
                *call.out(0) = static_cast<float>(std::accumulate(sums, sums + parts, 0.0));
            }};
}

Recipe clip_factor(const ops::ClipFactor& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return {"scalar arithmetic in fp64", 0, [op](const Call& call) {
                double total = 0;
                for (Index i = 0; i < std::ssize(call.inputs); ++i) {
                    total += *call.in(i);
                }
                *call.out(0) = static_cast<float>(std::sqrt(total));
                *call.out(1) = static_cast<float>(op.factor(std::sqrt(total)));
            }};
}

kernels::AdamWStep adamw_step(const ops::AdamWOptions& options, const Call& call) {
    const double rate = *call.in(LearningRate);
    const double step = *call.integers(StepNumber);
    return {.gradient_scale = *call.in(GradientScale),
            .decay = static_cast<float>(1 - rate * options.weight_decay),
            .one_minus_beta1 = static_cast<float>(1 - options.beta1),
            .beta2 = static_cast<float>(options.beta2),
            .one_minus_beta2 = static_cast<float>(1 - options.beta2),
            .step_size = static_cast<float>(rate / (1 - std::pow(options.beta1, step))),
            .inverse_correction = static_cast<float>(1 / std::sqrt(1 - std::pow(options.beta2, step))),
            .epsilon = static_cast<float>(options.epsilon)};
}

Recipe adamw(const ops::AdamW& op, const Signature& types, const Machine& /*machine*/) {
    return {"clipping, both moments and the update in one pass", 0,
            [options = op.options, elements = types.inputs[Weight].shape.elements()](const Call& call) {
                const kernels::AdamWStep step = adamw_step(options, call);
                float* weight = call.in_place(0, Weight, elements);
                float* mean = call.in_place(1, Mean, elements);
                float* variance = call.in_place(2, Variance, elements);
                call.for_ranges(elements, grain, [&](Index i, Index count) {
                    call.kernels->adamw(step, call.in(Gradient) + i, weight + i, mean + i, variance + i, count);
                });
            }};
}

Recipe sgd(const ops::Sgd& op, const Signature& types, const Machine& /*machine*/) {
    return {"clipping, momentum and the update in one pass", 0,
            [options = op.options, elements = types.inputs[Weight].shape.elements()](const Call& call) {
                const kernels::SgdStep step{*call.in(GradientScale), *call.in(LearningRate),
                                            static_cast<float>(options.weight_decay),
                                            static_cast<float>(options.momentum), options.nesterov};
                float* weight = call.in_place(0, Weight, elements);
                float* velocity = options.momentum > 0 ? call.in_place(1, Velocity, elements) : nullptr;
                call.for_ranges(elements, grain, [&](Index i, Index count) {
                    call.kernels->sgd(step, call.in(Gradient) + i, weight + i,
                                      velocity != nullptr ? velocity + i : nullptr, count);
                });
            }};
}

} // namespace

void add_optimizer_recipes(Cookbook& book) {
    book.add(sum_squares);
    book.add(clip_factor);
    book.add(adamw);
    book.add(sgd);
}

} // namespace vernier::cpu
