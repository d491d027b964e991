#include "engine/ops/norm.h"

#include "engine/ops/checks.h"
#include "engine/ops/eigen_views.h"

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

std::string describe(NormKind kind, double epsilon) {
    return fmt::format("{} epsilon={}", kind == NormKind::Layer ? "layer" : "rms", epsilon);
}

} // namespace

std::string Norm::attributes() const {
    return describe(kind, epsilon);
}

Types Norm::infer(const Types& inputs) const {
    require_count(inputs, kind == NormKind::Layer ? 3 : 2);
    require_floats(inputs[0]);
    require_type(inputs[1], row_of(inputs[0]), "the weight");
    require_type(inputs.back(), row_of(inputs[0]), "the bias");
    return {inputs[0]};
}

double Norm::flops(const Signature& types) const {
    return (kind == NormKind::Layer ? 7 : 4) * elements(types.inputs[0]);
}

GradientList Norm::gradient(const GradientRequest& request) const {
    const Tensors gradients =
        emit(NormBackward(kind, epsilon), {request.inputs[0], request.inputs[1], request.incoming()});
    return {gradients.begin(), gradients.end()};
}

std::vector<Overwrite> Norm::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}};
}

void Norm::reference(const ReferenceCall& call) const {
    const auto x = input_matrix(call, 0);
    auto y = output_matrix(call, 0);
    for (Index row = 0; row < x.rows(); ++row) {
        y.row(row) = normalize(x.row(row), kind, epsilon).values * input_matrix(call, 1).row(0).array();
        if (kind == NormKind::Layer) {
            y.row(row) += input_matrix(call, 2).row(0);
        }
    }
}

std::string NormBackward::attributes() const {
    return describe(kind, epsilon);
}

Types NormBackward::infer(const Types& inputs) const {
    require_count(inputs, 3);
    require_floats(inputs[0]);
    require_type(inputs[1], row_of(inputs[0]), "the weight");
    require_type(inputs[2], inputs[0], "dy");
    return kind == NormKind::Layer ? Types{inputs[0], inputs[1], inputs[1]} : Types{inputs[0], inputs[1]};
}

double NormBackward::flops(const Signature& types) const {
    return (kind == NormKind::Layer ? 16 : 11) * elements(types.inputs[0]);
}

std::vector<Overwrite> NormBackward::overwrites(const Types& /*inputs*/) const {
    return {{0, 2}};
}

void NormBackward::reference(const ReferenceCall& call) const {
    const auto x = input_matrix(call, 0);
    for (Index row = 0; row < x.rows(); ++row) {
        const auto [normalized, deviation] = normalize(x.row(row), kind, epsilon);
        const Row dy = input_matrix(call, 2).row(row);
        const Row weighted = dy * input_matrix(call, 1).row(0).array();
        const double mean = kind == NormKind::Layer ? weighted.mean() : 0;
        output_matrix(call, 0).row(row) = (weighted - mean - normalized * (weighted * normalized).mean()) / deviation;
        output_matrix(call, 1).row(0).array() += dy * normalized;
        if (kind == NormKind::Layer) {
            output_matrix(call, 2).row(0).array() += dy;
        }
    }
}

Tensor layer_norm(Tensor x, Tensor weight, Tensor bias, double epsilon) {
    return emit(Norm(NormKind::Layer, epsilon), {x, weight, bias})[0];
}

Tensor rms_norm(Tensor x, Tensor weight, double epsilon) {
    return emit(Norm(NormKind::Rms, epsilon), {x, weight})[0];
}

} // namespace vernier::ops
