#include "engine/ops/head_loss.h"

#include "engine/ops/checks.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/matmul.h"

namespace vernier::ops {
namespace {

constexpr Transposes projection{false, true};
constexpr Transposes for_hidden{false, false};
constexpr Transposes for_weight{true, false};

/// The product of `d_logits` with `other` that MatMul's gradient rule builds.
Match<MatMul> gradient_product(const Graph& graph, const Uses& uses, ValueId d_logits, ValueId other, Transposes form) {
    for (const NodeId reader : uses.readers(d_logits)) {
        const auto product = match<MatMul>(graph, reader);
        if (product && product.op->transposes == form && product.node->inputs == std::vector{d_logits, other}) {
            return product;
        }
    }
    return {};
}

/// Extends the forward match over the backward pass, if that is all that else reads the logits.
std::optional<Fusion> with_backward(const Graph& graph, const Uses& uses, ValueId logits, Fusion fusion) {
    const auto backward = match_reader<CrossEntropyBackward>(graph, uses, logits);
    if (!backward || uses.readers(logits).size() != 2 || backward.node->inputs[1] != fusion.inputs[2]) {
        return std::nullopt;
    }
    const ValueId d_loss = backward.node->inputs[2];
    const ValueId d_logits = backward.node->outputs[0];
    const auto d_hidden = gradient_product(graph, uses, d_logits, fusion.inputs[1], for_hidden);
    const auto d_weight = gradient_product(graph, uses, d_logits, fusion.inputs[0], for_weight);
    // A computed d_loss could depend on the loss, which the fused op has only when it is done.
    if (!d_hidden || !d_weight || uses.readers(d_logits).size() != 2 || uses.escapes(d_logits) ||
        graph[d_loss].producer) {
        return std::nullopt;
    }
    fusion.op = std::make_shared<HeadLoss>(true);
    fusion.replaced.insert(fusion.replaced.end(), {backward.id, d_hidden.id, d_weight.id});
    fusion.inputs.push_back(d_loss);
    fusion.outputs.insert(fusion.outputs.end(), {d_hidden.node->outputs[0], d_weight.node->outputs[0]});
    return fusion;
}

} // namespace

std::string HeadLoss::attributes() const {
    return with_gradients ? "with gradients" : "";
}

Types HeadLoss::infer(const Types& inputs) const {
    require_count(inputs, with_gradients ? 4 : 3);
    require(inputs[1].shape.rank() == 2, "the weight must be a matrix");
    const TensorType logits = MatMul(projection).infer({inputs[0], inputs[1]})[0];
    const TensorType loss = CrossEntropy{}.infer({logits, inputs[2]})[0];
    if (!with_gradients) {
        return {loss};
    }
    require_type(inputs[3], loss, "the loss's gradient");
    return {loss, inputs[0], inputs[1]};
}

double HeadLoss::flops(const Signature& types) const {
    const ProductSize size = product_size(types.inputs[0].shape, types.inputs[1].shape, projection);
    const double logits = static_cast<double>(size.m) * static_cast<double>(size.n);
    return with_gradients ? 3 * size.flops() + 5 * logits : size.flops() + 4 * logits;
}

Tensors HeadLoss::decompose(const Tensors& inputs) const {
    const Tensor logits = matmul(inputs[0], inputs[1], projection);
    const Tensor loss = cross_entropy(logits, inputs[2]);
    if (!with_gradients) {
        return {loss};
    }
    const Tensor d_logits = emit(CrossEntropyBackward{}, {logits, inputs[2], inputs[3]})[0];
    return {loss, matmul(d_logits, inputs[1], for_hidden), matmul(d_logits, inputs[0], for_weight)};
}

std::optional<Fusion> fuse_head_loss(const Graph& graph, const Uses& uses, NodeId start) {
    const auto head = match<MatMul>(graph, start);
    if (!head || head.op->transposes != projection || graph[head.node->inputs[1]].type.shape.rank() != 2) {
        return std::nullopt;
    }
    const ValueId logits = head.node->outputs[0];
    const auto loss = match_reader<CrossEntropy>(graph, uses, logits);
    if (!loss || uses.escapes(logits)) {
        return std::nullopt;
    }
    Fusion forward{{start, loss.id},
                   std::make_shared<HeadLoss>(false),
                   {head.node->inputs[0], head.node->inputs[1], loss.node->inputs[1]},
                   loss.node->outputs};
    return uses.only_reader(logits) ? forward : with_backward(graph, uses, logits, std::move(forward));
}

} // namespace vernier::ops
