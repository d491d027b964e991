#include "engine/ops/experts.h"

#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"

#include <algorithm>

namespace vernier::ops {
namespace {

Eigen::RowVectorXd router_scores(const Routing& routing, const Eigen::RowVectorXd& logits) {
    if (routing.by_sigmoid) {
        return (1 + (-logits.array()).exp()).inverse();
    }
    return (logits.array() - log_sum_exp(logits)).exp();
}

void check_slots(const TensorType& x, const TensorType& ids) {
    require(ids.dtype == DType::I32 && ids.shape.rank() == 3, "the ids must be int32 [batch, tokens, slots]");
    require(is_float(x.dtype) &&
                (x.shape.without_last() == ids.shape || x.shape.without_last() == ids.shape.with_columns(1)),
            "{} has neither a row for each token nor one for each slot", to_string(x));
}

/// Of a tensor that has a row for each slot, or one for each token.
Index row_of_slot(const ReferenceCall& call, const TensorType& type, Index slot) {
    return type.shape[2] == 1 ? slot / call.types.inputs[2].shape[2] : slot;
}

/// fp8 would need a scale for each expert.
Arithmetic grouped_arithmetic(Arithmetic wanted) {
    return {is_scaled(wanted.input) ? DType::BF16 : wanted.input, DType::F32, wanted.dequantizes};
}

} // namespace

std::string Route::attributes() const {
    return fmt::format("top {} of a {}{} scale={}{}", routing.slots, routing.by_sigmoid ? "sigmoid" : "softmax",
                       routing.normalizes ? fmt::format(" normalized epsilon={}", routing.epsilon) : "", routing.scale,
                       routing.shows_load ? " with the load" : "");
}

Types Route::infer(const Types& inputs) const {
    require(inputs.size() == 1 || inputs.size() == 2, "takes 1 or 2 operands");
    const TensorType& logits = inputs[0];
    require(is_float(logits.dtype) && logits.shape.rank() == 3, "the logits must be floats [batch, tokens, experts]");
    require(routing.slots > 0 && routing.slots <= logits.shape.columns(), "there are too few experts");
    if (inputs.size() == 2) {
        require_type(inputs[1], row_of(logits), "the bias");
    }
    const Shape slots = logits.shape.with_columns(routing.slots);
    Types outputs{{DType::I32, slots}, {logits.dtype, slots.with_appended(1)}};
    outputs.insert(outputs.end(), routing.shows_load ? 2 : 0, logits);
    return outputs;
}

GradientList Route::gradient(const GradientRequest& request) const {
    Tensors operands{request.inputs[0], request.outputs[Ids], request.incoming(Weights)};
    if (routing.shows_load) {
        operands.push_back(request.incoming(Scores));
    }
    GradientList gradients(request.inputs.size());
    gradients[0] = emit(RouteBackward(routing), operands)[0];
    return gradients;
}

void Route::reference(const ReferenceCall& call) const {
    const auto logits = input_matrix(call, 0);
    for (Index token = 0; token < logits.rows(); ++token) {
        const Eigen::RowVectorXd scores = router_scores(routing, logits.row(token));
        Eigen::RowVectorXd left =
            call.inputs.size() > 1 ? Eigen::RowVectorXd(scores + input_matrix(call, 1).row(0)) : scores;
        auto weights = output_matrix(call, Weights).middleRows(token * routing.slots, routing.slots);
        for (Index slot = 0; slot < routing.slots; ++slot) {
            const Index expert = std::max_element(left.begin(), left.end()) - left.begin();
            left[expert] = -std::numeric_limits<double>::infinity();
            output_matrix(call, Ids)(token, slot) = static_cast<double>(expert);
            weights(slot, 0) = scores[expert];
            if (routing.shows_load) {
                output_matrix(call, Scores).row(token) = scores;
                output_matrix(call, Chosen)(token, expert) = 1;
            }
        }
        weights *= routing.scale / (routing.normalizes ? weights.sum() + routing.epsilon : 1);
    }
}

Types RouteBackward::infer(const Types& inputs) const {
    require_count(inputs, routing.shows_load ? 4 : 3);
    const Types forward = Route(routing).infer({inputs[0]});
    for (std::size_t i = 1; i < inputs.size(); ++i) {
        require_type(inputs[i], forward[i - 1], "each further operand");
    }
    return {inputs[0]};
}

void RouteBackward::reference(const ReferenceCall& call) const {
    const auto logits = input_matrix(call, 0);
    for (Index token = 0; token < logits.rows(); ++token) {
        const Eigen::ArrayXd scores = router_scores(routing, logits.row(token));
        Eigen::ArrayXd chosen = Eigen::ArrayXd::Zero(scores.size());
        Eigen::ArrayXd d_scores = chosen;
        for (Index slot = token * routing.slots; slot < (token + 1) * routing.slots; ++slot) {
            const auto expert = static_cast<Index>(call.inputs[1][slot]);
            chosen[expert] = 1;
            d_scores[expert] = routing.scale * call.inputs[2][slot];
        }
        if (const double total = (chosen * scores).sum() + routing.epsilon; routing.normalizes) {
            d_scores = (d_scores - chosen * (d_scores * scores).sum() / total) / total;
        }
        if (routing.shows_load) {
            d_scores += input_matrix(call, 3).row(token).transpose().array();
        }
        const Eigen::ArrayXd d_logits = routing.by_sigmoid ? Eigen::ArrayXd(d_scores * scores * (1 - scores))
                                                           : scores * (d_scores - (d_scores * scores).sum());
        output_matrix(call, 0).row(token) = d_logits.matrix().transpose();
    }
}

std::string GroupedMatMul::attributes() const {
    return fmt::format("{}{}", reversed ? "a x b" : "a x b^T", sums ? ", summed over slots" : "");
}

Types GroupedMatMul::infer(const Types& inputs) const {
    require_count(inputs, 3);
    check_slots(inputs[0], inputs[2]);
    const Shape& weights = inputs[1].shape;
    require(inputs[1].dtype == inputs[0].dtype && weights.rank() == 3 &&
                weights[reversed ? 1 : 2] == inputs[0].shape.columns(),
            "the weights must be [experts, out, in]");
    const Shape& slots = inputs[2].shape;
    return {{inputs[0].dtype, (sums ? slots.with_columns(1) : slots).with_appended(weights[reversed ? 2 : 1])}};
}

double GroupedMatMul::flops(const Signature& types) const {
    const Shape& weights = types.inputs[1].shape;
    return 2 * elements(types.inputs[2]) * static_cast<double>(weights[1] * weights[2]);
}

/// A few tokens read only a few experts.
double GroupedMatMul::bytes(const Signature& types) const {
    const double unread = std::max(0.0, 1 - elements(types.inputs[2]) / static_cast<double>(types.inputs[1].shape[0]));
    return Op::bytes(types) - unread * static_cast<double>(types.inputs[1].bytes());
}

GradientList GroupedMatMul::gradient(const GradientRequest& request) const {
    const Tensors& in = request.inputs;
    return {emit(GroupedMatMul(in[0].shape()[2] == 1, true), {request.incoming(), in[1], in[2]})[0],
            emit(GroupedOuter(in[1].shape()[0]), {request.incoming(), in[0], in[2]})[0], std::nullopt};
}

Arithmetic GroupedMatMul::nearest_arithmetic(Arithmetic wanted) const {
    return grouped_arithmetic(wanted);
}

void GroupedMatMul::reference(const ReferenceCall& call) const {
    const Index out = call.types.inputs[1].shape[1];
    for (Index slot = 0; slot < std::ssize(call.inputs[2]); ++slot) {
        const auto weight = input_matrix(call, 1).middleRows(static_cast<Index>(call.inputs[2][slot]) * out, out);
        const Eigen::RowVectorXd x = input_matrix(call, 0).row(row_of_slot(call, call.types.inputs[0], slot));
        output_matrix(call, 0).row(row_of_slot(call, call.types.outputs[0], slot)) +=
            reversed ? Eigen::RowVectorXd(x * weight) : Eigen::RowVectorXd(x * weight.transpose());
    }
}

std::string GroupedOuter::attributes() const {
    return fmt::format("experts={}", experts);
}

Types GroupedOuter::infer(const Types& inputs) const {
    require_count(inputs, 3);
    check_slots(inputs[0], inputs[2]);
    check_slots(inputs[1], inputs[2]);
    return {{inputs[0].dtype, {experts, inputs[0].shape.columns(), inputs[1].shape.columns()}}};
}

double GroupedOuter::flops(const Signature& types) const {
    return 2 * elements(types.inputs[2]) * elements(types.outputs[0]) / static_cast<double>(experts);
}

Arithmetic GroupedOuter::nearest_arithmetic(Arithmetic wanted) const {
    return grouped_arithmetic(wanted);
}

void GroupedOuter::reference(const ReferenceCall& call) const {
    const Index out = call.types.inputs[0].shape.columns();
    for (Index slot = 0; slot < std::ssize(call.inputs[2]); ++slot) {
        const auto row = [&](Index input) -> Eigen::RowVectorXd {
            return input_matrix(call, input).row(row_of_slot(call, call.types.inputs[input], slot));
        };
        output_matrix(call, 0).middleRows(static_cast<Index>(call.inputs[2][slot]) * out, out) +=
            row(0).transpose() * row(1);
    }
}

} // namespace vernier::ops
