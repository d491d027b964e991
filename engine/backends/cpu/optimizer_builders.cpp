#include "engine/backends/cpu/kernel_builder.h"
#include "engine/core/encoding.h"
#include "engine/ops/guard.h"
#include "engine/ops/optimizer.h"

#include <array>
#include <cmath>
#include <numeric>

namespace vernier::cpu {
namespace {

using namespace ops::optimizer_input;

/// Long runs keep the hardware prefetchers up to speed.
constexpr Index grain = 16 * Call::task_floats;

BuiltKernel swept(std::string reason, Index workspace_floats, const Sweepable& work) {
    const auto run = [work](const Call& call) {
        call.for_each(work.tasks, [&](Index task, Index /*thread*/) { work.run(call, task); });
        if (work.finish) {
            work.finish(call);
        }
    };
    return {.reason = std::move(reason), .workspace_floats = workspace_floats, .run = run, .sweepable = work};
}

BuiltKernel sum_squares(const ops::SumSquares& /*op*/, const Signature& types, const Machine& /*machine*/) {
    const Index elements = types.inputs[0].shape.elements();
    const Index parts = ceil_div(elements, grain);
    const auto sum_part = [=](const Call& call, Index part) {
        const auto factor = static_cast<float>(call.inputs.size() > 1 ? ops::SumSquares::unscaling(call.scalar(1)) : 1);
        reinterpret_cast<double*>(call.workspace)[part] =
            call.kernels->sum_squares(call.in(0) + part * grain, factor, std::min(grain, elements - part * grain));
    };
    const auto add_parts = [=](const Call& call) {
        const auto* sums = reinterpret_cast<const double*>(call.workspace);
        *call.out(0).floats() = static_cast<float>(std::accumulate(sums, sums + parts, 0.0));
    };
    return swept("fixed parts, summed in order in fp64", 2 * parts, {parts, sum_part, add_parts});
}

BuiltKernel clip_factor(const ops::ClipFactor& op, const Signature& /*types*/, const Machine& /*machine*/) {
    return {"scalar arithmetic in fp64", 0, [op](const Call& call) {
                double total = 0;
                for (Index i = 0; i < std::ssize(call.inputs); ++i) {
                    total += call.scalar(i);
                }
                *call.out(0).floats() = static_cast<float>(std::sqrt(total));
                *call.out(1).floats() = static_cast<float>(op.factor(std::sqrt(total)));
            }};
}

/// It keeps a reference to the op, which a Kernel may: its op outlives it.
BuiltKernel scalar_op(const ops::ScalarOp& op, const Signature& types, const Machine& /*machine*/) {
    return {"scalar arithmetic in fp64", 0, [&op, types](const Call& call) {
                std::array<double, ops::ScalarOp::most_operands> inputs{};
                std::array<double, ops::ScalarOp::most_operands> outputs{};
                for (std::size_t i = 0; i < call.inputs.size(); ++i) {
                    decode({call.inputs[i].data, sizeof(float)}, types.inputs[i], {&inputs.at(i), 1});
                }
                op.evaluate(std::span(inputs).first(call.inputs.size()), outputs);
                for (std::size_t i = 0; i < call.outputs.size(); ++i) {
                    encode({&outputs.at(i), 1}, types.outputs[i], {call.outputs[i].data, sizeof(float)});
                }
            }};
}

/// What the optimizers share: the skip, the low-precision copy and the rounding.
class Updater {
public:
    Updater(const Signature& types, Index states, ops::Storing storing)
        : elements_(types.inputs[Weight].shape.elements()), states_(states), storing_(storing) {}

    /// State 0 is the weight.
    [[nodiscard]] static kernels::State state(const Call& call, Index i) {
        return {call.in(i == 0 ? Index{Weight} : LearningRate + i), call.out(i)};
    }

    /// Its tasks call `body(call, update)` for a range of elements each, unless the step is skipped.
    template <class Body>
    [[nodiscard]] Sweepable with(Body body) const {
        return {ceil_div(elements_, grain), [self = *this, body](const Call& call, Index task) {
                    const kernels::Update update = self.update_of(call, task * grain);
                    std::isnan(call.scalar(GradientScale)) ? self.skip(call, update) : body(call, update);
                }};
    }

private:
    [[nodiscard]] kernels::Update update_of(const Call& call, Index first) const {
        kernels::Dither dither;
        if (storing_.dither_site) {
            dither = {true, storing_.key(call.last_integers()[0], call.last_integers()[1]).bits()};
        }
        return {first,
                std::min(grain, elements_ - first),
                call.in(Gradient),
                state(call, 0),
                storing_.low_precision_copy ? call.out(states_ + 1) : kernels::Output{},
                dither};
    }

    void skip(const Call& call, const kernels::Update& update) const {
        const auto keep = [&](kernels::Input from, kernels::Output to) {
            if (to && from.data != to.data) {
                call.kernels->copy(from + update.first, to + update.first, update.count);
            }
        };
        for (Index i = 0; i <= states_; ++i) {
            keep(state(call, i).now, state(call, i).next);
        }
        keep(call.in(Weight), update.low_precision_copy);
    }
    Index elements_;
    Index states_;
    ops::Storing storing_;
};

kernels::AdamWStep adamw_step(const ops::AdamWOptions& options, const Call& call) {
    const double rate = call.scalar(LearningRate);
    const double step = *call.integers(StepNumber);
    return {.gradient_scale = call.scalar(GradientScale),
            .decay = static_cast<float>(1 - rate * options.weight_decay),
            .one_minus_beta1 = static_cast<float>(1 - options.beta1),
            .beta2 = static_cast<float>(options.beta2),
            .one_minus_beta2 = static_cast<float>(1 - options.beta2),
            .step_size = static_cast<float>(rate / (1 - std::pow(options.beta1, step))),
            .inverse_correction = static_cast<float>(1 / std::sqrt(1 - std::pow(options.beta2, step))),
            .epsilon = static_cast<float>(options.epsilon)};
}

BuiltKernel adamw(const ops::AdamW& op, const Signature& types, const Machine& /*machine*/) {
    const auto body = [options = op.options](const Call& call, const kernels::Update& update) {
        call.kernels->adamw(adamw_step(options, call), update, Updater::state(call, 1), Updater::state(call, 2));
    };
    return swept("clipping, both moments and the update in one pass", 0, Updater(types, 2, op.storing).with(body));
}

BuiltKernel sgd(const ops::Sgd& op, const Signature& types, const Machine& /*machine*/) {
    const auto body = [options = op.options](const Call& call, const kernels::Update& update) {
        const kernels::SgdStep step{call.scalar(GradientScale), call.scalar(LearningRate),
                                    static_cast<float>(options.weight_decay), static_cast<float>(options.momentum),
                                    options.nesterov};
        call.kernels->sgd(step, update, options.momentum > 0 ? Updater::state(call, 1) : kernels::State{});
    };
    return swept("clipping, momentum and the update in one pass", 0,
                 Updater(types, op.states(), op.storing).with(body));
}

} // namespace

void add_optimizer_builders(LoweringTable& table) {
    table.add(sum_squares);
    table.add(clip_factor);
    table.add_family<ops::ScaleLoss, ops::Guard, ops::UpdateScale>(scalar_op);
    table.add(adamw);
    table.add(sgd);
}

} // namespace vernier::cpu
