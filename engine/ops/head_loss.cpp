#include "engine/ops/head_loss.h"

#include "engine/ops/add.h"
#include "engine/ops/checks.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/matmul.h"

#include <algorithm>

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

/// Extends the match over the addition of the weight's gradient to the sum from earlier micro-batches, if there is one.
bool absorb_running_sum(const Graph& graph, const Uses& uses, Fusion& fusion) {
    const ValueId d_weight = fusion.outputs.back();
    const auto sum = match<Add>(graph, uses.only_reader(d_weight));
    if (!sum || graph[other_operand(*sum.node, d_weight)].producer) {
        return false;
    }
    fusion.replaced.push_back(sum.id);
    fusion.inputs.push_back(other_operand(*sum.node, d_weight));
    fusion.outputs.back() = sum.node->outputs[0];
    return true;
}

/// Any other d_loss could depend on the loss, which the fused op has only when it is done.
bool is_known_at_start(const Graph& graph, ValueId value) {
    const std::optional<NodeId> producer = graph[value].producer;
    return !producer ||
           std::ranges::none_of(graph[*producer].inputs, [&](ValueId id) { return graph[id].producer.has_value(); });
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
    HeadLoss::Gradients gradients{.hidden = static_cast<bool>(d_hidden), .weight = static_cast<bool>(d_weight)};
    if (!gradients.any() || std::ssize(uses.readers(d_logits)) != gradients.count() || uses.escapes(d_logits) ||
        !is_known_at_start(graph, d_loss)) {
        return std::nullopt;
    }
    fusion.replaced.push_back(backward.id);
    fusion.inputs.push_back(d_loss);
    for (const Match<MatMul>& product : {d_hidden, d_weight}) {
        if (product) {
            fusion.replaced.push_back(product.id);
            fusion.outputs.push_back(product.node->outputs[0]);
        }
    }
    gradients.accumulates = gradients.weight && absorb_running_sum(graph, uses, fusion);
    fusion.op = std::make_shared<HeadLoss>(gradients, backward.op->softcap);
    return fusion;
}

std::string describe(const HeadLoss::Gradients& gradients) {
    if (!gradients.weight) {
        return gradients.hidden ? "with the input's gradient" : "";
    }
    return fmt::format("with {}{}", gradients.hidden ? "gradients" : "the weight's gradient",
                       gradients.accumulates ? ", accumulating" : "");
}

} // namespace

std::string HeadLoss::attributes() const {
    const std::string how = describe(gradients);
    return how + (softcap > 0 && !how.empty() ? ", " : "") + CrossEntropy(softcap).attributes();
}

Types HeadLoss::infer(const Types& inputs) const {
    require_count(inputs, 3 + (gradients.any() ? 1 : 0) + (gradients.accumulates ? 1 : 0));
    require(gradients.weight || !gradients.accumulates, "only the weight's gradient can be added to a sum");
    require(inputs[Weight].shape.rank() == 2, "the weight must be a matrix");
    const TensorType logits = MatMul(projection).infer({inputs[Hidden], inputs[Weight]})[0];
    const TensorType loss = CrossEntropy{}.infer({logits, inputs[Targets]})[0];
    Types outputs{loss};
    if (gradients.any()) {
        require_type(inputs[DLoss], loss, "the loss's gradient");
    }
    if (gradients.accumulates) {
        require_type(inputs[Sum], inputs[Weight], "the sum");
    }
    if (gradients.hidden) {
        outputs.push_back(inputs[Hidden]);
    }
    if (gradients.weight) {
        outputs.push_back(inputs[Weight]);
    }
    return outputs;
}

double HeadLoss::flops(const Signature& types) const {
    const ProductShape size = product_shape(types.inputs[Hidden].shape, types.inputs[Weight].shape, projection);
    const double logits = static_cast<double>(size.m) * static_cast<double>(size.n);
    return static_cast<double>(1 + gradients.count()) * size.flops() + (gradients.any() ? 5 : 4) * logits;
}

double HeadLoss::bytes(const Signature& types) const {
    // Each further chunk reads the weight again, twice for d_hidden, and reads and writes the sum of d_weight.
    const Index rows = types.inputs[Hidden].shape.rows();
    const Index per_chunk = 1 + (gradients.hidden ? 1 : 0) + (gradients.weight ? 2 : 0);
    const Index passes = (ceil_div(rows, most_rows.value_or(rows)) - 1) * per_chunk;
    return Op::bytes(types) + static_cast<double>(passes) * static_cast<double>(types.inputs[Weight].bytes());
}

std::vector<ProductShape> HeadLoss::products(const Types& inputs) const {
    const ProductShape logits = product_shape(inputs[Hidden].shape, inputs[Weight].shape, projection);
    std::vector all{logits};
    if (gradients.hidden) {
        all.push_back({logits.m, logits.k, logits.n, for_hidden});
    }
    if (gradients.weight) {
        all.push_back({logits.n, logits.k, logits.m, for_weight});
    }
    return all;
}

OpPtr HeadLoss::in_chunks_of(Index rows) const {
    auto chunked = std::make_shared<HeadLoss>(*this);
    chunked->most_rows = rows;
    return chunked;
}

std::vector<Overwrite> HeadLoss::overwrites(const Types& /*inputs*/) const {
    if (!gradients.accumulates) {
        return {};
    }
    return {{gradients.weight_output(), Sum}};
}

Tensors HeadLoss::decompose(const Tensors& inputs) const {
    const Tensor logits = matmul(inputs[Hidden], inputs[Weight], projection);
    Tensors outputs{cross_entropy(logits, inputs[Targets], softcap)};
    if (!gradients.any()) {
        return outputs;
    }
    const Tensor d_logits = emit(CrossEntropyBackward(softcap), {logits, inputs[Targets], inputs[DLoss]})[0];
    if (gradients.hidden) {
        outputs.push_back(matmul(d_logits, inputs[Weight], for_hidden));
    }
    if (gradients.weight) {
        const Tensor d_weight = matmul(d_logits, inputs[Hidden], for_weight);
        outputs.push_back(gradients.accumulates ? add(inputs[Sum], d_weight) : d_weight);
    }
    return outputs;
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
                   std::make_shared<HeadLoss>(HeadLoss::Gradients{}, loss.op->softcap),
                   {head.node->inputs[0], head.node->inputs[1], loss.node->inputs[1]},
                   loss.node->outputs};
    return uses.only_reader(logits) ? forward : with_backward(graph, uses, logits, std::move(forward));
}

} // namespace vernier::ops
