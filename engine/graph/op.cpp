#include "engine/graph/op.h"

#include "engine/core/error.h"
#include "engine/core/rounding.h"
#include "engine/graph/builder.h"

#include <algorithm>

namespace vernier {

std::optional<DType> Arithmetic::rounding_of(DType dtype) const {
    return input == DType::F32 || is_scaled(input) || holds(input, dtype) ? std::nullopt : std::optional(input);
}

std::optional<Index> Signature::capacity() const {
    const auto found = std::ranges::find_if(inputs, [](const TensorType& type) { return type.shape.is_ragged(); });
    return found != inputs.end() ? std::optional(found->shape.capacity()) : std::nullopt;
}

Signature Signature::in_use(const Counts& counts) const {
    Signature used = *this;
    for (Types* side : {&used.inputs, &used.outputs}) {
        std::ranges::transform(*side, side->begin(), [&](const TensorType& type) { return type.in_use(counts); });
    }
    return used;
}

bool Signature::has_blocks() const {
    return std::ranges::any_of(inputs, is_block, &TensorType::dtype);
}

std::string_view input_name(DType input) {
    return is_scaled(input) ? "fp8" : name_of(input);
}

double Op::flops(const Signature& types) const {
    return is_view() ? 0 : static_cast<double>(types.outputs[0].shape.elements());
}

double Op::bytes(const Signature& types) const {
    double total = 0;
    for (const Types* side : {&types.inputs, &types.outputs}) {
        for (const TensorType& type : *side) {
            total += static_cast<double>(type.bytes());
        }
    }
    return is_view() ? 0 : total;
}

GradientList Op::gradient(const GradientRequest& /*request*/) const {
    throw bad_input("{} has no gradient", name());
}

void Op::reference(const ReferenceCall& /*call*/) const {
    internal_fault(fmt::format("{} has no reference", name()));
}

Tensors Op::decompose(const Tensors& /*inputs*/) const {
    internal_fault(fmt::format("{} has no decomposition", name()));
}

void round_operand(const Op& op, const Signature& types, Index input, std::span<double> values) {
    const std::vector<Index> multiplied = op.product_operands();
    if (std::ranges::count(multiplied, input) == 0) {
        return;
    }
    if (const std::optional<DType> dtype = types.arithmetic.rounding_of(types.inputs[input].dtype)) {
        std::ranges::transform(values, values.begin(), [&](double x) { return round_to(*dtype, x); });
    }
}

} // namespace vernier
