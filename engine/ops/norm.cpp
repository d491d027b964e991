#include "engine/ops/norm.h"

#include "engine/ops/add.h"
#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"

#include <algorithm>

namespace vernier::ops {
namespace {

using Row = Eigen::Array<double, 1, Eigen::Dynamic>;

struct Normalized {
    Row values;
    double deviation;
};

Normalized normalize(Row x, NormKind kind, double epsilon) {
    if (kind == NormKind::Layer) {
        x -= x.mean();
    }
    const double deviation = std::sqrt(x.square().mean() + epsilon);
    return {x / deviation, deviation};
}

/// What the normalised values are multiplied by.
Row gain_of(const ReferenceCall& call, bool has_weight, double offset) {
    const Row gain = Row::Constant(call.types.inputs[0].shape.columns(), offset);
    return has_weight ? Row(gain + input_matrix(call, 1).row(0).array()) : gain;
}

std::string describe(NormKind kind, double epsilon, double offset) {
    return fmt::format("{} epsilon={}{}", kind == NormKind::Layer ? "layer" : "rms", epsilon,
                       offset == 0 ? "" : fmt::format(" offset={}", offset));
}

} // namespace

std::string Norm::attributes() const {
    return describe(kind, epsilon, offset);
}

Types Norm::infer(const Types& inputs) const {
    require_count(inputs, kind == NormKind::Layer ? 3 : std::clamp<Index>(std::ssize(inputs), 1, 2));
    require_floats(inputs[0]);
    for (std::size_t i = 1; i < inputs.size(); ++i) {
        require_type(inputs[i], row_of(inputs[0]), i == 1 ? "the weight" : "the bias");
    }
    return {inputs[0]};
}

double Norm::flops(const Signature& types) const {
    return (kind == NormKind::Layer ? 7 : 4) * elements(types.inputs[0]);
}

GradientList Norm::gradient(const GradientRequest& request) const {
    Tensors operands(request.inputs.begin(), request.inputs.end() - (kind == NormKind::Layer ? 1 : 0));
    operands.push_back(request.incoming());
    const Tensors gradients = emit(NormBackward(kind, epsilon, offset), operands);
    return {gradients.begin(), gradients.end()};
}

std::vector<Overwrite> Norm::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}};
}

void Norm::reference(const ReferenceCall& call) const {
    const auto x = input_matrix(call, 0);
    const Row gain = gain_of(call, call.inputs.size() > 1, offset);
    auto y = output_matrix(call, 0);
    for (Index row = 0; row < x.rows(); ++row) {
        y.row(row) = normalize(x.row(row), kind, epsilon).values * gain;
        if (kind == NormKind::Layer) {
            y.row(row) += input_matrix(call, 2).row(0);
        }
    }
}

std::string NormBackward::attributes() const {
    return describe(kind, epsilon, offset) + (frozen ? " frozen" : "");
}

Types NormBackward::infer(const Types& inputs) const {
    require_count(inputs, kind == NormKind::Layer ? 3 : std::clamp<Index>(std::ssize(inputs), 2, 3));
    require_floats(inputs[0]);
    require_type(inputs.back(), inputs[0], "dy");
    if (inputs.size() == 2) {
        return {inputs[0]};
    }
    require_type(inputs[1], row_of(inputs[0]), "the weight");
    if (frozen) {
        return {inputs[0]};
    }
    return kind == NormKind::Layer ? Types{inputs[0], inputs[1], inputs[1]} : Types{inputs[0], inputs[1]};
}

double NormBackward::flops(const Signature& types) const {
    return (kind == NormKind::Layer ? 16 : 11) * elements(types.inputs[0]);
}

std::vector<Overwrite> NormBackward::overwrites(const Types& inputs) const {
    return {{0, std::ssize(inputs) - 1}};
}

void NormBackward::reference(const ReferenceCall& call) const {
    const auto x = input_matrix(call, 0);
    const Row gain = gain_of(call, call.inputs.size() > 2, offset);
    for (Index row = 0; row < x.rows(); ++row) {
        const auto [normalized, deviation] = normalize(x.row(row), kind, epsilon);
        const Row dy = input_matrix(call, std::ssize(call.inputs) - 1).row(row);
        const Row weighted = dy * gain;
        const double mean = kind == NormKind::Layer ? weighted.mean() : 0;
        output_matrix(call, 0).row(row) = (weighted - mean - normalized * (weighted * normalized).mean()) / deviation;
        if (call.outputs.size() > 1) {
            output_matrix(call, 1).row(0).array() += dy * normalized;
        }
        if (call.outputs.size() > 2) {
            output_matrix(call, 2).row(0).array() += dy;
        }
    }
}

template <class Pass>
Types WithResidual<Pass>::infer(const Types& inputs) const {
    require(inputs.size() > 1, "it has no residual");
    require_type(inputs.back(), inputs[0], "the residual");
    return pass.infer({inputs.begin(), inputs.end() - 1});
}

template <class Pass>
double WithResidual<Pass>::flops(const Signature& types) const {
    return pass.flops(types) + elements(types.inputs[0]);
}

template <class Pass>
std::vector<Overwrite> WithResidual<Pass>::overwrites(const Types& inputs) const {
    return {{0, std::ssize(inputs) - 1}, pass.overwrites({inputs.begin(), inputs.end() - 1})[0]};
}

template <class Pass>
Tensors WithResidual<Pass>::decompose(const Tensors& inputs) const {
    Tensors results = emit(pass, {inputs.begin(), inputs.end() - 1});
    results[0] = add(inputs.back(), results[0]);
    return results;
}

template <class Pass>
std::optional<Fusion> WithResidual<Pass>::fuse(const Graph& graph, const Uses& uses, NodeId start) {
    const auto norm = match<Pass>(graph, start);
    const auto sum = norm ? match<Add>(graph, uses.only_reader(norm.node->outputs[0])) : Match<Add>{};
    if (!sum) {
        return std::nullopt;
    }
    Fusion fusion{{start, sum.id}, std::make_shared<WithResidual>(*norm.op), norm.node->inputs, norm.node->outputs};
    fusion.inputs.push_back(other_operand(*sum.node, norm.node->outputs[0]));
    fusion.outputs[0] = sum.node->outputs[0];
    return fusion;
}

template struct WithResidual<Norm>;
template struct WithResidual<NormBackward>;

std::optional<Fusion> freeze_norm_backward(const Graph& graph, const Uses& uses, NodeId start) {
    const auto backward = match<NormBackward>(graph, start);
    if (!backward) {
        return std::nullopt;
    }
    const std::span of_parameters = std::span(backward.node->outputs).subspan(1);
    const auto is_read = [&](ValueId id) { return uses.escapes(id) || !uses.readers(id).empty(); };
    if (of_parameters.empty() || std::ranges::any_of(of_parameters, is_read)) {
        return std::nullopt;
    }
    auto frozen = std::make_shared<NormBackward>(*backward.op);
    frozen->frozen = true;
    return Fusion{{start}, frozen, backward.node->inputs, {backward.node->outputs[0]}};
}

Tensor layer_norm(Tensor x, Tensor weight, Tensor bias, double epsilon) {
    return emit(Norm(NormKind::Layer, epsilon), {x, weight, bias})[0];
}

Tensor rms_norm(Tensor x, Tensor weight, double epsilon, double offset) {
    return emit(Norm(NormKind::Rms, epsilon, offset), {x, weight})[0];
}

Tensor weightless_rms_norm(Tensor x, double epsilon) {
    return emit(Norm(NormKind::Rms, epsilon, 1), {x})[0];
}

} // namespace vernier::ops
