#include "engine/ops/joint_matmul.h"

#include "engine/ops/add.h"
#include "engine/ops/checks.h"

namespace vernier::ops {
namespace {

/// The operands of a sum's last term and of its epilogue, which are those of a FusedMatMul.
template <class Operands>
Operands from_last_term(const Operands& inputs, const JointMatMul::Sum& sum, Index first) {
    return {inputs.begin() + first + sum.bias_input() - 2, inputs.begin() + first + sum.inputs()};
}

} // namespace

std::string JointMatMul::attributes() const {
    std::string text;
    for (const Sum& sum : sums) {
        text += text.empty() ? "" : "; ";
        for (std::size_t i = 0; i + 1 < sum.terms.size(); ++i) {
            text += MatMul(sum.terms[i]).attributes() + " + ";
        }
        text += FusedMatMul(sum.terms.back(), sum.epilogue).attributes();
    }
    return text;
}

Types JointMatMul::infer(const Types& inputs) const {
    Index count = 0;
    for (const Sum& sum : sums) {
        count += sum.inputs();
    }
    require_count(inputs, count);
    Types outputs;
    for_each_sum([&](const Sum& sum, Index first, Index /*output*/) {
        const Types results = FusedMatMul(sum.terms.back(), sum.epilogue).infer(from_last_term(inputs, sum, first));
        for (Index i = 0; i + 1 < std::ssize(sum.terms); ++i) {
            require_type(MatMul(sum.terms[i]).infer({inputs[first + 2 * i], inputs[first + 2 * i + 1]})[0], results[0],
                         "each term");
        }
        outputs.insert(outputs.end(), results.begin(), results.end());
    });
    return outputs;
}

double JointMatMul::flops(const Signature& types) const {
    double all = 0;
    for (const ProductShape& product : products(types.inputs)) {
        all += product.flops();
    }
    for_each_sum([&](const Sum& sum, Index /*input*/, Index output) {
        all +=
            static_cast<double>(sum.inputs() - sum.bias_input() + sum.outputs() - 1) * elements(types.outputs[output]);
    });
    return all;
}

std::vector<Overwrite> JointMatMul::overwrites(const Types& /*inputs*/) const {
    std::vector<Overwrite> all;
    for_each_sum([&](const Sum& sum, Index input, Index output) {
        if (sum.epilogue.addend) {
            all.push_back({output, input + sum.addend_input()});
        }
    });
    return all;
}

std::vector<Index> JointMatMul::product_operands() const {
    std::vector<Index> all;
    for_each_sum([&](const Sum& sum, Index first, Index /*output*/) {
        for (Index i = 0; i < sum.bias_input(); ++i) {
            all.push_back(first + i);
        }
    });
    return all;
}

std::vector<ProductShape> JointMatMul::products(const Types& inputs) const {
    std::vector<ProductShape> all;
    for_each_sum([&](const Sum& sum, Index input, Index /*output*/) {
        for (const Transposes transposes : sum.terms) {
            all.push_back(product_shape(inputs[input].shape, inputs[input + 1].shape, transposes));
            input += 2;
        }
    });
    return all;
}

Tensors JointMatMul::decompose(const Tensors& inputs) const {
    Tensors outputs;
    for_each_sum([&](const Sum& sum, Index first, Index /*output*/) {
        Tensor total = matmul(inputs[first], inputs[first + 1], sum.terms[0]);
        for (Index i = 1; i < std::ssize(sum.terms); ++i) {
            total = add(total, matmul(inputs[first + 2 * i], inputs[first + 2 * i + 1], sum.terms[i]));
        }
        const Tensors results = sum.epilogue.apply(total, from_last_term(inputs, sum, first));
        outputs.insert(outputs.end(), results.begin(), results.end());
    });
    return outputs;
}

std::optional<JointMatMul> as_joint(const Op& op) {
    if (const auto* plain = dynamic_cast<const MatMul*>(&op)) {
        return JointMatMul({{{plain->transposes}, {}}});
    }
    if (const auto* fused = dynamic_cast<const FusedMatMul*>(&op)) {
        return JointMatMul({{{fused->transposes}, fused->epilogue}});
    }
    const auto* joint = dynamic_cast<const JointMatMul*>(&op);
    return joint != nullptr ? std::optional(*joint) : std::nullopt;
}

} // namespace vernier::ops
