#include "engine/ops/dropout.h"

#include "engine/ops/checks.h"

namespace vernier::ops {

RandomKey DropoutSite::key(std::int32_t low, std::int32_t high) const {
    const std::uint64_t upper = static_cast<std::uint32_t>(high);
    return RandomKey(upper << 32U | static_cast<std::uint32_t>(low)).child(id);
}

std::uint32_t DropoutSite::threshold() const {
    return static_cast<std::uint32_t>(rate * 0x1p32);
}

double DropoutSite::factor(std::span<const double> key_input, Index row, Index column) const {
    const RandomKey site = key(static_cast<std::int32_t>(key_input[0]), static_cast<std::int32_t>(key_input[1]));
    return site.child(row).word(column) >= threshold() ? scale() : 0;
}

void DropoutSite::check(const TensorType& key_input) const {
    require(rate >= 0 && rate < 1, "a dropout rate of {} is not in [0, 1)", rate);
    require_type(key_input, random_key_type(), "the random key");
}

std::string Dropout::attributes() const {
    return fmt::format("rate={} site={}", site.rate, site.id);
}

Types Dropout::infer(const Types& inputs) const {
    require_count(inputs, 1 + site.operands());
    require_floats(inputs[0]);
    site.check(inputs.back());
    if (site.row_tokens > 0) {
        require_type(inputs[1], {DType::I32, inputs[0].shape.without_last()}, "the places");
    }
    return {inputs[0]};
}

GradientList Dropout::gradient(const GradientRequest& request) const {
    Tensors operands = request.inputs;
    operands[0] = request.incoming();
    GradientList gradients(operands.size());
    gradients[0] = emit(*this, operands)[0];
    return gradients;
}

std::vector<Overwrite> Dropout::overwrites(const Types& /*inputs*/) const {
    return {{0, 0}};
}

void Dropout::reference(const ReferenceCall& call) const {
    const Index columns = call.types.inputs[0].shape.columns();
    for (Index i = 0; i < std::ssize(call.inputs[0]); ++i) {
        const Index row = site.row_tokens > 0 ? static_cast<Index>(call.inputs[1][i / columns]) : i / columns;
        call.outputs[0][i] = call.inputs[0][i] * site.factor(call.inputs.back(), row, i % columns);
    }
}

Tensor dropout(Tensor x, Tensor key, DropoutSite site, std::optional<Tensor> places) {
    return emit(Dropout(site), places ? Tensors{x, *places, key} : Tensors{x, key})[0];
}

} // namespace vernier::ops
