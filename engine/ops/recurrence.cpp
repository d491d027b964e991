#include "engine/ops/recurrence.h"

#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"

#include <algorithm>

namespace vernier::ops {
namespace {

void check_tokens(const TensorType& x, const TensorType& positions) {
    require(is_float(x.dtype) && x.shape.rank() == 3, "{} is not floats [batch, tokens, width]", to_string(x));
    require_type(positions, {DType::I32, x.shape.without_last()}, "the positions");
}

/// How many tokens of the same record come before this one in its row.
Index tokens_before(const ReferenceCall& call, Index positions, Index slots, Index token) {
    const Index in_row = token % call.types.inputs[positions].shape.columns();
    Index count = 0;
    while (count < std::min(in_row, static_cast<Index>(call.inputs[positions][token])) &&
           (slots >= std::ssize(call.inputs) || call.inputs[slots][token - count - 1] == call.inputs[slots][token])) {
        ++count;
    }
    return count;
}

void check_delta_rule(const Types& inputs) {
    using namespace delta_input;
    check_tokens(inputs[LogDecay], inputs[Positions]);
    const auto& [dtype, heads, panels] = inputs[LogDecay];
    require_type(inputs[Strength], inputs[LogDecay], "beta");
    require_type(inputs[Q], {dtype, heads.with_appended(inputs[Q].shape.columns())}, "q");
    require_type(inputs[K], inputs[Q], "k");
    require_type(inputs[V], {dtype, heads.with_appended(inputs[V].shape.columns())}, "v");
}

/// One head of one token.
struct DeltaStep {
    Eigen::RowVectorXd q, k, v;
    double decay, strength;

    DeltaStep(const ReferenceCall& call, Index row)
        : q(input_matrix(call, delta_input::Q).row(row)),
          k(input_matrix(call, delta_input::K).row(row)),
          v(input_matrix(call, delta_input::V).row(row)),
          decay(std::exp(call.inputs[delta_input::LogDecay][row])),
          strength(call.inputs[delta_input::Strength][row]) {}

    [[nodiscard]] Eigen::RowVectorXd surprise(const Matrix& state) const { return v - decay * k * state; }
    [[nodiscard]] Matrix after(const Matrix& state) const {
        return decay * state + strength * k.transpose() * surprise(state);
    }
};

Matrix empty_state(const Types& inputs) {
    return Matrix::Zero(inputs[delta_input::K].shape.columns(), inputs[delta_input::V].shape.columns());
}

} // namespace

Types CausalConvolution::infer(const Types& inputs) const {
    require(inputs.size() == 3 || (inputs.size() == 5 && !reversed), "takes 3 operands, or 5 with a cache");
    check_tokens(inputs[X], inputs[Positions]);
    const Index channels = inputs[X].shape.columns();
    const Index taps = inputs[Weight].shape.columns();
    require_type(inputs[Weight], {inputs[X].dtype, {channels, 1, taps}}, "the weight");
    if (inputs.size() > Cache) {
        require_type(inputs[Cache], {inputs[X].dtype, {inputs[Cache].shape[0], 1, taps - 1, channels}}, "the cache");
        require_type(inputs[Slots], inputs[Positions], "the slots");
    }
    return {inputs[X]};
}

double CausalConvolution::flops(const Signature& types) const {
    return 2 * elements(types.inputs[X]) * static_cast<double>(types.inputs[Weight].shape.columns());
}

GradientList CausalConvolution::gradient(const GradientRequest& request) const {
    const Tensors& in = request.inputs;
    return {
        emit(CausalConvolution(true), {request.incoming(), in[Weight], in[Positions]})[0],
        emit(CausalConvolutionBackward(in[Weight].shape().columns()), {in[X], request.incoming(), in[Positions]})[0],
        std::nullopt};
}

void CausalConvolution::reference(const ReferenceCall& call) const {
    const auto x = input_matrix(call, X);
    const auto weight = input_matrix(call, Weight);
    auto y = output_matrix(call, 0);
    const Index taps = weight.cols();
    for (Index token = 0; token < x.rows(); ++token) {
        const auto position = static_cast<Index>(call.inputs[Positions][token]);
        const Index slot = call.inputs.size() > Slots ? static_cast<Index>(call.inputs[Slots][token]) : -1;
        for (Index back = 0; back < taps && back <= position; ++back) {
            const Eigen::RowVectorXd tap = weight.col(taps - 1 - back).transpose();
            if (back <= tokens_before(call, Positions, Slots, token)) {
                y.row(reversed ? token - back : token) += tap.cwiseProduct(x.row(reversed ? token : token - back));
            } else if (slot >= 0) {
                const Index row = slot * (taps - 1) + (position - back) % (taps - 1);
                y.row(token) += tap.cwiseProduct(input_matrix(call, Cache).row(row));
            }
        }
    }
}

std::string CausalConvolutionBackward::attributes() const {
    return fmt::format("taps={}", taps);
}

Types CausalConvolutionBackward::infer(const Types& inputs) const {
    require_count(inputs, 3);
    check_tokens(inputs[0], inputs[2]);
    require_type(inputs[1], inputs[0], "dy");
    return {{inputs[0].dtype, {inputs[0].shape.columns(), 1, taps}}};
}

double CausalConvolutionBackward::flops(const Signature& types) const {
    return 2 * elements(types.inputs[0]) * static_cast<double>(taps);
}

void CausalConvolutionBackward::reference(const ReferenceCall& call) const {
    const auto x = input_matrix(call, 0);
    for (Index token = 0; token < x.rows(); ++token) {
        for (Index back = std::min(taps - 1, tokens_before(call, 2, 3, token)); back >= 0; --back) {
            output_matrix(call, 0).col(taps - 1 - back) +=
                x.row(token - back).cwiseProduct(input_matrix(call, 1).row(token)).transpose();
        }
    }
}

Types DeltaRule::infer(const Types& inputs) const {
    using namespace delta_input;
    require(inputs.size() == 6 || inputs.size() == 8, "takes 6 operands, or 8 with states");
    check_delta_rule(inputs);
    if (inputs.size() == 6) {
        return {inputs[V]};
    }
    const Shape& k = inputs[K].shape;
    require_type(inputs[State], {inputs[V].dtype, {inputs[State].shape[0], k[2] * k[3], inputs[V].shape.columns()}},
                 "the states");
    require_type(inputs[Slots], inputs[Positions], "the slots");
    return {inputs[V], inputs[State]};
}

double DeltaRule::flops(const Signature& types) const {
    return 6 * elements(types.inputs[delta_input::K]) * static_cast<double>(types.outputs[0].shape.columns());
}

GradientList DeltaRule::gradient(const GradientRequest& request) const {
    Tensors operands = request.inputs;
    operands.push_back(request.incoming());
    const Tensors found = emit(DeltaRuleBackward{}, operands);
    GradientList gradients(found.begin(), found.end());
    gradients.emplace_back();
    return gradients;
}

std::vector<Overwrite> DeltaRule::overwrites(const Types& inputs) const {
    return inputs.size() > delta_input::State ? std::vector<Overwrite>{{1, delta_input::State}}
                                              : std::vector<Overwrite>{};
}

void DeltaRule::reference(const ReferenceCall& call) const {
    using namespace delta_input;
    const bool is_cached = call.inputs.size() > State;
    if (is_cached) {
        std::ranges::copy(call.inputs[State], call.outputs[1].begin());
    }
    const Index heads = call.types.inputs[LogDecay].shape.columns();
    const Matrix empty = empty_state(call.types.inputs);
    std::vector<Matrix> states(heads, empty);
    for (Index row = 0; row < std::ssize(call.inputs[LogDecay]); ++row) {
        const Index token = row / heads;
        const Index slot = is_cached ? static_cast<Index>(call.inputs[Slots][token]) : -1;
        const auto kept = [&] {
            return output_matrix(call, 1).middleRows((slot * heads + row % heads) * empty.rows(), empty.rows());
        };
        Matrix& state = states[row % heads];
        if (tokens_before(call, Positions, is_cached ? Slots : Slots + 1, token) == 0) {
            state = slot >= 0 && call.inputs[Positions][token] > 0 ? Matrix(kept()) : empty;
        }
        const DeltaStep step(call, row);
        state = step.after(state);
        output_matrix(call, 0).row(row) = step.q * state;
        if (slot >= 0) {
            kept() = state;
        }
    }
}

Types DeltaRuleBackward::infer(const Types& inputs) const {
    require_count(inputs, 7);
    check_delta_rule(inputs);
    require_type(inputs[delta_input::DOut], inputs[delta_input::V], "d_out");
    return {inputs.begin(), inputs.begin() + delta_input::Positions};
}

double DeltaRuleBackward::flops(const Signature& types) const {
    return 16 * elements(types.inputs[delta_input::K]) *
           static_cast<double>(types.inputs[delta_input::V].shape.columns());
}

void DeltaRuleBackward::reference(const ReferenceCall& call) const {
    using namespace delta_input;
    const Index heads = call.types.inputs[LogDecay].shape.columns();
    const Index rows = std::ssize(call.inputs[LogDecay]);
    const Matrix empty = empty_state(call.types.inputs);
    const auto starts = [&](Index row) { return tokens_before(call, Positions, Slots, row / heads) == 0; };
    std::vector<Matrix> before(rows);
    for (Index row = 0; row < rows; ++row) {
        before[row] = starts(row) ? empty : DeltaStep(call, row - heads).after(before[row - heads]);
    }
    std::vector<Matrix> d_states(heads, empty);
    for (Index row = rows - 1; row >= 0; --row) {
        const DeltaStep step(call, row);
        const Eigen::RowVectorXd d_out = input_matrix(call, DOut).row(row);
        const Eigen::RowVectorXd surprise = step.surprise(before[row]);
        const Matrix decayed = step.decay * before[row];
        Matrix& d_state = d_states[row % heads];
        d_state += step.q.transpose() * d_out;
        const Eigen::RowVectorXd d_update = step.k * d_state;
        output_matrix(call, Q).row(row) = d_out * step.after(before[row]).transpose();
        output_matrix(call, K).row(row) =
            step.strength * (surprise * d_state.transpose() - d_update * decayed.transpose());
        output_matrix(call, V).row(row) = step.strength * d_update;
        call.outputs[Strength][row] = d_update.dot(surprise);
        d_state -= step.strength * step.k.transpose() * d_update;
        call.outputs[LogDecay][row] = d_state.cwiseProduct(decayed).sum();
        d_state = starts(row) ? empty : Matrix(step.decay * d_state);
    }
}

} // namespace vernier::ops
