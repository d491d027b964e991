#include "engine/ops/fused_matmul.h"

#include "engine/ops/add.h"
#include "engine/ops/checks.h"

namespace vernier::ops {

Tensors Epilogue::apply(Tensor result, const Tensors& inputs) const {
    if (bias) {
        result = add_bias(result, inputs[bias_input]);
    }
    if (addend) {
        result = add(inputs[addend_input()], result);
    }
    if (last == Last::Activate) {
        return {result, activate(result, activation)};
    }
    if (last == Last::ActivateBackward) {
        return emit(ActivateBackward(activation), {inputs[preactivation_input()], result});
    }
    return {result};
}

std::string FusedMatMul::attributes() const {
    std::string text =
        MatMul(transposes).attributes() + (epilogue.bias ? " + bias" : "") + (epilogue.addend ? " + addend" : "");
    if (epilogue.last != Epilogue::Last::Nothing) {
        text += fmt::format(", {}{}", name_of(epilogue.activation),
                            epilogue.last == Epilogue::Last::ActivateBackward ? " backward" : "");
    }
    return text;
}

Types FusedMatMul::infer(const Types& inputs) const {
    require_count(inputs, epilogue.preactivation_input() + (epilogue.last == Epilogue::Last::ActivateBackward ? 1 : 0));
    const TensorType result = MatMul(transposes).infer({inputs[0], inputs[1]})[0];
    if (epilogue.bias) {
        require_type(inputs[Epilogue::bias_input], row_of(result), "the bias");
    }
    for (Index i = epilogue.addend_input(); i < std::ssize(inputs); ++i) {
        require_type(inputs[i], result, "an operand of the epilogue");
    }
    return epilogue.last == Epilogue::Last::Activate ? Types{result, result} : Types{result};
}

double FusedMatMul::flops(const Signature& types) const {
    const auto passes = static_cast<double>(types.inputs.size() - 2 + types.outputs.size() - 1);
    return MatMul(transposes).flops(types) + passes * elements(types.outputs[0]);
}

std::vector<ProductShape> FusedMatMul::products(const Types& inputs) const {
    return MatMul(transposes).products(inputs);
}

std::vector<Overwrite> FusedMatMul::overwrites(const Types& /*inputs*/) const {
    if (!epilogue.addend) {
        return {};
    }
    return {{0, epilogue.addend_input()}};
}

Tensors FusedMatMul::decompose(const Tensors& inputs) const {
    return epilogue.apply(matmul(inputs[0], inputs[1], transposes), inputs);
}

std::optional<Fusion> fuse_matmul_epilogue(const Graph& graph, const Uses& uses, NodeId start) {
    const auto product = match<MatMul>(graph, start);
    if (!product) {
        return std::nullopt;
    }
    Fusion fusion{{start}, nullptr, product.node->inputs, product.node->outputs};
    const auto result = [&] { return fusion.outputs[0]; };
    const auto absorb = [&](NodeId id) {
        fusion.replaced.push_back(id);
        fusion.inputs.push_back(other_operand(graph[id], result()));
        fusion.outputs = graph[id].outputs;
    };

    Epilogue epilogue;
    if (const auto bias = match<AddBias>(graph, uses.only_reader(result())); bias && bias.node->inputs[0] == result()) {
        epilogue.bias = true;
        absorb(bias.id);
    }
    if (const auto sum = match<Add>(graph, uses.only_reader(result()))) {
        epilogue.addend = true;
        absorb(sum.id);
    }
    const auto backward = match<ActivateBackward>(graph, uses.only_reader(result()));
    if (backward && backward.node->inputs[1] == result()) {
        epilogue.last = Epilogue::Last::ActivateBackward;
        epilogue.activation = backward.op->kind;
        absorb(backward.id);
    } else if (const auto forward = match_reader<Activate>(graph, uses, result())) {
        epilogue.last = Epilogue::Last::Activate;
        epilogue.activation = forward.op->kind;
        fusion.replaced.push_back(forward.id);
        fusion.outputs.push_back(forward.node->outputs[0]);
    }
    if (fusion.replaced.size() == 1) {
        return std::nullopt;
    }
    fusion.op = std::make_shared<FusedMatMul>(product.op->transposes, epilogue);
    return fusion;
}

} // namespace vernier::ops
