#include "engine/ops/cross_entropy.h"

#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"

#include <fmt/ranges.h>

namespace vernier::ops {
namespace {

using LogitRow = Eigen::RowVectorXd;

LogitRow capped(const LogitRow& logits, double softcap) {
    return softcap > 0 ? LogitRow(softcap * (logits.array() / softcap).tanh()) : logits;
}

LogitRow log_softmax(const LogitRow& logits) {
    return logits.array() - log_sum_exp(logits);
}

struct RowLoss {
    double loss;
    LogitRow gradient;
};

RowLoss loss_of_row(const ReferenceCall& call, Index row, const LossOptions& options) {
    const auto target = static_cast<Index>(call.inputs[1][row]);
    const LogitRow x = capped(input_matrix(call, 0).row(row), options.softcap);
    RowLoss found{-log_softmax(x)(target), log_softmax(x).array().exp()};
    found.gradient(target) -= 1;
    if (options.distillation) {
        const auto [temperature, label_weight, teacher_softcap] = *options.distillation;
        const LogitRow teacher = input_matrix(call, std::ssize(call.inputs) - 1).row(row);
        const Index shared = std::min(x.size(), teacher.size());
        const LogitRow log_p = log_softmax(capped(teacher.head(shared), teacher_softcap) / temperature);
        const LogitRow log_q = log_softmax(x / temperature);
        const double divergence = (log_p.array().exp() * (log_p - log_q.head(shared)).array()).sum();
        LogitRow excess = log_q.array().exp();
        excess.head(shared).array() -= log_p.array().exp();
        found = {label_weight * found.loss + (1 - label_weight) * temperature * temperature * divergence,
                 label_weight * found.gradient + (1 - label_weight) * temperature * excess};
    }
    if (options.softcap > 0) {
        found.gradient.array() *= 1 - (x.array() / options.softcap).square();
    }
    return found;
}

} // namespace

std::string LossOptions::text() const {
    std::vector<std::string> parts;
    if (softcap > 0) {
        parts.push_back(fmt::format("softcap={}", softcap));
    }
    if (per_row) {
        parts.emplace_back("per row");
    }
    if (distillation) {
        parts.push_back(fmt::format("temperature={} label_weight={} teacher_softcap={}", distillation->temperature,
                                    distillation->label_weight, distillation->teacher_softcap));
    }
    return fmt::to_string(fmt::join(parts, " "));
}

Types CrossEntropy::infer(const Types& inputs) const {
    require_count(inputs, options.distillation ? 3 : 2);
    require_floats(inputs[0]);
    const Shape rows = inputs[0].shape.without_last();
    require_type(inputs[1], {DType::I32, rows}, "the targets");
    if (options.distillation) {
        require_type(inputs[2], {inputs[0].dtype, rows.with_appended(inputs[2].shape.columns())},
                     "the teacher's logits");
    }
    return {{inputs[0].dtype, options.per_row ? rows.with_appended(1) : Shape{}}};
}

double CrossEntropy::flops(const Signature& types) const {
    return 4 * elements(types.inputs[0]);
}

GradientList CrossEntropy::gradient(const GradientRequest& request) const {
    Tensors operands = request.inputs;
    operands.insert(operands.begin() + 2, request.incoming());
    GradientList gradients(request.inputs.size());
    gradients[0] = emit(CrossEntropyBackward(options), operands)[0];
    return gradients;
}

void CrossEntropy::reference(const ReferenceCall& call) const {
    for (Index row = 0; row < std::ssize(call.inputs[1]); ++row) {
        if (call.inputs[1][row] >= 0) {
            call.outputs[0][options.per_row ? row : 0] += loss_of_row(call, row, options).loss;
        }
    }
}

Types CrossEntropyBackward::infer(const Types& inputs) const {
    require_count(inputs, options.distillation ? 4 : 3);
    Types forward = inputs;
    forward.erase(forward.begin() + 2);
    require_type(inputs[2], CrossEntropy(options).infer(forward)[0], "the loss's gradient");
    return {inputs[0]};
}

std::vector<Overwrite> CrossEntropyBackward::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}};
}

void CrossEntropyBackward::reference(const ReferenceCall& call) const {
    for (Index row = 0; row < std::ssize(call.inputs[1]); ++row) {
        if (call.inputs[1][row] >= 0) {
            output_matrix(call, 0).row(row) =
                loss_of_row(call, row, options).gradient * call.inputs[2][options.per_row ? row : 0];
        }
    }
}

Tensor cross_entropy(Tensor logits, Tensor targets, double softcap) {
    return emit(CrossEntropy({.softcap = softcap}), {logits, targets})[0];
}

Tensor row_losses(Tensor logits, Tensor targets, double softcap) {
    return emit(CrossEntropy({.softcap = softcap, .per_row = true}), {logits, targets})[0];
}

Tensor distillation_loss(Tensor logits, Tensor teacher, Tensor targets, const Distillation& how, double softcap) {
    return emit(CrossEntropy({.softcap = softcap, .distillation = how}), {logits, targets, teacher})[0];
}

} // namespace vernier::ops
