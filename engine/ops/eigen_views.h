#pragma once

// A reference's operands as Eigen matrices. Only the ops' source files include this.

#include "engine/graph/op.h"

#include <Eigen/Core>

namespace vernier::ops {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Eigen::Map<const Matrix> input_matrix(const ReferenceCall& call, Index input) {
    const Shape& shape = call.types.inputs[input].shape;
    return {call.inputs[input].data(), shape.rows(), shape.columns()};
}

inline Eigen::Map<Matrix> output_matrix(const ReferenceCall& call, Index output) {
    const Shape& shape = call.types.outputs[output].shape;
    return {call.outputs[output].data(), shape.rows(), shape.columns()};
}

inline double log_sum_exp(const Eigen::RowVectorXd& values) {
    const double peak = values.maxCoeff();
    return peak + std::log((values.array() - peak).exp().sum());
}

} // namespace vernier::ops
