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
constexpr Index grain = 4 * Call::task_floats;

BuiltKernel sum_squares(const ops::SumSquares& /*op*/, const Signature& types, const Machine& /*machine*/) {
    const Index elements = types.inputs[0].shape.elements();
    const Index parts = ceil_div(elements, grain);
    return {"fixed parts, summed in order in fp64", 2 * parts, [=](const Call& call) {
                auto* sums = reinterpret_cast<double*>(call.workspace);
                const auto factor =
                    static_cast<float>(call.inputs.size() > 1 ? ops::SumSquares::unscaling(call.scalar(1)) : 1);
                call.for_ranges(elements, grain, [&](Index first, Index count) {
                    sums[first / grain] = call.kernels->sum_squares(call.in(0) + first, factor, count);
                });
                *call.out(0).floats() = static_cast<float>(std::accumulate(sums, sums + parts, 0.0));
            }};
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

    /// Calls `body(update)` for each range of elements, unless the step is skipped.
    template <class Body>
    void run(const Call& call, const Body& body) const {
        const kernels::Output low_precision_copy =
            storing_.low_precision_copy ? call.out(states_ + 1) : kernels::Output{};
        if (std::isnan(call.scalar(GradientScale))) {
            for (Index i = 0; i <= states_; ++i) {
                call.copy(state(call, i).now, state(call, i).next, elements_);
            }
            call.copy(call.in(Weight), low_precision_copy, low_precision_copy ? elements_ : 0);
            return;
        }
        kernels::Dither dither;
        if (storing_.dither_site) {
            dither = {true, storing_.key(call.last_integers()[0], call.last_integers()[1]).bits()};
        }
        call.for_ranges(elements_, grain, [&](Index first, Index count) {
            body(kernels::Update{first, count, call.in(Gradient), state(call, 0), low_precision_copy, dither});
        });
    }

private:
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
    return {"clipping, both moments and the update in one pass", 0,
            [options = op.options, updater = Updater(types, 2, op.storing)](const Call& call) {
                const kernels::AdamWStep step = adamw_step(options, call);
                updater.run(call, [&](const kernels::Update& update) {
                    call.kernels->adamw(step, update, Updater::state(call, 1), Updater::state(call, 2));
                });
            }};
}

BuiltKernel sgd(const ops::Sgd& op, const Signature& types, const Machine& /*machine*/) {
    return {"clipping, momentum and the update in one pass", 0,
            [options = op.options, updater = Updater(types, op.states(), op.storing)](const Call& call) {
                const kernels::SgdStep step{call.scalar(GradientScale), call.scalar(LearningRate),
                                            static_cast<float>(options.weight_decay),
                                            static_cast<float>(options.momentum), options.nesterov};
                const kernels::State velocity = options.momentum > 0 ? Updater::state(call, 1) : kernels::State{};
                updater.run(call, [&](const kernels::Update& update) { call.kernels->sgd(step, update, velocity); });
            }};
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
