#include "engine/ops/layout.h"

#include "engine/ops/checks.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vernier::ops {

std::string Reshape::attributes() const {
    return to_string(shape);
}

Types Reshape::infer(const Types& inputs) const {
    require_count(inputs, 1);
    require(inputs[0].shape.elements() == shape.elements(), "{} has another number of elements", to_string(shape));
    require(inputs[0].shape.count() == shape.count(), "{} is not ragged as the input is", to_string(shape));
    return {{inputs[0].dtype, shape}};
}

GradientList Reshape::gradient(const GradientRequest& request) const {
    return {reshape(request.incoming(), request.inputs[0].shape())};
}

std::string Split::attributes() const {
    return fmt::format("widths={}", fmt::join(widths, "+"));
}

Types Split::infer(const Types& inputs) const {
    require_count(inputs, 1);
    require_floats(inputs[0]);
    Types parts;
    Index total = 0;
    for (const Index width : widths) {
        require(width > 0, "a part cannot have {} columns", width);
        parts.push_back({inputs[0].dtype, inputs[0].shape.with_columns(width)});
        total += width;
    }
    require(total == inputs[0].shape.columns(), "the parts have {} columns in all", total);
    return parts;
}

GradientList Split::gradient(const GradientRequest& request) const {
    Tensors parts;
    for (Index part = 0; part < std::ssize(widths); ++part) {
        parts.push_back(request.incoming(part));
    }
    return {concat(parts)};
}

void Split::reference(const ReferenceCall& call) const {
    const double* next = call.inputs[0].data();
    for (Index row = 0; row < call.types.inputs[0].shape.rows(); ++row) {
        for (std::size_t part = 0; part < widths.size(); ++part) {
            std::copy_n(next, widths[part], &call.outputs[part][row * widths[part]]);
            next += widths[part];
        }
    }
}

Types Concat::infer(const Types& inputs) const {
    require_floats(inputs[0]);
    Index total = 0;
    for (const TensorType& part : inputs) {
        require_type(part, {inputs[0].dtype, inputs[0].shape.with_columns(part.shape.columns())}, "each part");
        total += part.shape.columns();
    }
    return {{inputs[0].dtype, inputs[0].shape.with_columns(total)}};
}

GradientList Concat::gradient(const GradientRequest& request) const {
    std::vector<Index> widths;
    for (const Tensor& part : request.inputs) {
        widths.push_back(part.shape().columns());
    }
    const Tensors parts = split(request.incoming(), std::move(widths));
    return {parts.begin(), parts.end()};
}

void Concat::reference(const ReferenceCall& call) const {
    double* next = call.outputs[0].data();
    for (Index row = 0; row < call.types.outputs[0].shape.rows(); ++row) {
        for (std::size_t part = 0; part < call.inputs.size(); ++part) {
            const Index width = call.types.inputs[part].shape.columns();
            next = std::copy_n(&call.inputs[part][row * width], width, next);
        }
    }
}

Tensor reshape(Tensor x, const Shape& shape) {
    return x.shape() == shape ? x : emit(Reshape(shape), {x})[0];
}

Tensors split(Tensor x, std::vector<Index> widths) {
    return emit(Split(std::move(widths)), {x});
}

Tensor concat(const Tensors& parts) {
    return emit(Concat{}, parts)[0];
}

} // namespace vernier::ops
