#include "engine/ops/cross_entropy.h"

#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"

namespace vernier::ops {
namespace {

using LogitRow = Eigen::RowVectorXd;

LogitRow capped(const LogitRow& logits, double softcap) {
    return softcap > 0 ? LogitRow(softcap * (logits.array() / softcap).tanh()) : logits;
}

} // namespace

std::string CrossEntropy::attributes() const {
    return softcap > 0 ? fmt::format("softcap={}", softcap) : "";
}

Types CrossEntropy::infer(const Types& inputs) const {
    require_count(inputs, 2);
    require_floats(inputs[0]);
    require_type(inputs[1], {DType::I32, inputs[0].shape.without_last()}, "the targets");
    return {scalar(inputs[0].dtype)};
}

double CrossEntropy::flops(const Signature& types) const {
    return 4 * elements(types.inputs[0]);
}

GradientList CrossEntropy::gradient(const GradientRequest& request) const {
    return {emit(CrossEntropyBackward(softcap), {request.inputs[0], request.inputs[1], request.incoming()})[0],
            std::nullopt};
}

void CrossEntropy::reference(const ReferenceCall& call) const {
    const auto logits = input_matrix(call, 0);
    for (Index row = 0; row < logits.rows(); ++row) {
        if (const auto target = static_cast<Index>(call.inputs[1][row]); target >= 0) {
            const LogitRow x = capped(logits.row(row), softcap);
            call.outputs[0][0] += log_sum_exp(x) - x(target);
        }
    }
}

std::string CrossEntropyBackward::attributes() const {
    return CrossEntropy(softcap).attributes();
}

Types CrossEntropyBackward::infer(const Types& inputs) const {
    require_count(inputs, 3);
    require_type(inputs[2], CrossEntropy{}.infer({inputs[0], inputs[1]})[0], "the loss's gradient");
    return {inputs[0]};
}

std::vector<Overwrite> CrossEntropyBackward::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}};
}

void CrossEntropyBackward::reference(const ReferenceCall& call) const {
    const auto logits = input_matrix(call, 0);
    auto d_logits = output_matrix(call, 0);
    const double d_loss = call.inputs[2][0];
    for (Index row = 0; row < logits.rows(); ++row) {
        if (const auto target = static_cast<Index>(call.inputs[1][row]); target >= 0) {
            const LogitRow x = capped(logits.row(row), softcap);
            d_logits.row(row) = (x.array() - log_sum_exp(x)).exp() * d_loss;
            d_logits(row, target) -= d_loss;
            if (softcap > 0) {
                d_logits.row(row).array() *= 1 - (x.array() / softcap).square();
            }
        }
    }
}

Tensor cross_entropy(Tensor logits, Tensor targets, double softcap) {
    return emit(CrossEntropy(softcap), {logits, targets})[0];
}

} // namespace vernier::ops
