#include "engine/ops/rope.h"

#include "engine/ops/checks.h"

#include <fmt/ranges.h>

#include <cmath>

namespace vernier::ops {

std::string RopeTable::attributes() const {
    return fmt::format("{} magnitude={} frequencies={}", name_of(dtype), magnitude, fmt::join(frequencies, ","));
}

Types RopeTable::infer(const Types& inputs) const {
    require_count(inputs, 1);
    require(inputs[0].dtype == DType::I32, "the positions must be int32");
    require(!frequencies.empty(), "there are no frequencies");
    return {{dtype, inputs[0].shape.with_appended(2 * std::ssize(frequencies))}};
}

void RopeTable::reference(const ReferenceCall& call) const {
    const std::size_t half = frequencies.size();
    for (std::size_t token = 0; token < call.inputs[0].size(); ++token) {
        for (std::size_t i = 0; i < half; ++i) {
            const double angle = call.inputs[0][token] * frequencies[i];
            call.outputs[0][2 * half * token + i] = magnitude * std::cos(angle);
            call.outputs[0][2 * half * token + half + i] = magnitude * std::sin(angle);
        }
    }
}

std::string Rope::attributes() const {
    return inverse ? "inverse" : "";
}

Types Rope::infer(const Types& inputs) const {
    require_count(inputs, 2);
    const TensorType& x = inputs[0];
    require(is_float(x.dtype) && x.shape.rank() == 4, "x must be floats of shape [batch, tokens, heads, d]");
    require(x.shape[3] % 2 == 0, "a head of odd size {} cannot be rotated in pairs", x.shape[3]);
    require_type(inputs[1], {x.dtype, x.shape.without_last().with_columns(x.shape[3])}, "the table");
    return {x};
}

double Rope::flops(const Signature& types) const {
    return 3 * elements(types.inputs[0]);
}

GradientList Rope::gradient(const GradientRequest& request) const {
    return {emit(Rope(!inverse), {request.incoming(), request.inputs[1]})[0], std::nullopt};
}

std::vector<Overwrite> Rope::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}};
}

void Rope::reference(const ReferenceCall& call) const {
    const Shape& shape = call.types.inputs[0].shape;
    const Index d = shape[3];
    for (Index row = 0; row < shape.rows(); ++row) {
        const auto x = call.inputs[0].subspan(row * d, d);
        const auto y = call.outputs[0].subspan(row * d, d);
        const auto table = call.inputs[1].subspan(row / shape[2] * d, d);
        for (Index i = 0, j = d / 2; j < d; ++i, ++j) {
            const double cos = table[i];
            const double sin = inverse ? -table[j] : table[j];
            y[i] = x[i] * cos - x[j] * sin;
            y[j] = x[j] * cos + x[i] * sin;
        }
    }
}

Tensor rope_table(Tensor positions, std::vector<double> frequencies, double magnitude, DType dtype) {
    return emit(RopeTable(std::move(frequencies), magnitude, dtype), {positions})[0];
}

Tensor rope(Tensor x, Tensor table) {
    return emit(Rope(false), {x, table})[0];
}

} // namespace vernier::ops
