#include "engine/ops/head_loss.h"

#include "engine/ops/add.h"
#include "engine/ops/checks.h"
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

Match<MatMul> projection_at(const Graph& graph, std::optional<NodeId> id) {
    const auto head = match<MatMul>(graph, id);
    return head && head.op->transposes == projection && graph[head.node->inputs[1]].type.shape.rank() == 2
               ? head
               : Match<MatMul>{};
}

/// Extends a match, whose inputs end with the targets, over the backward pass. Empty if more reads the logits'
/// gradient.
std::optional<HeadLoss::Gradients> absorb_backward(const Graph& graph, const Uses& uses,
                                                   const Match<CrossEntropyBackward>& backward, Fusion& fusion) {
    const ValueId d_logits = backward.node->outputs[0];
    const auto d_hidden = gradient_product(graph, uses, d_logits, fusion.inputs[1], for_hidden);
    const auto d_weight = gradient_product(graph, uses, d_logits, fusion.inputs[0], for_weight);
    HeadLoss::Gradients gradients{.hidden = static_cast<bool>(d_hidden), .weight = static_cast<bool>(d_weight)};
    if (!gradients.any() || std::ssize(uses.readers(d_logits)) != gradients.count() || uses.escapes(d_logits)) {
        return std::nullopt;
    }
    fusion.replaced.push_back(backward.id);
    fusion.inputs.push_back(backward.node->inputs[2]);
    for (const Match<MatMul>& product : {d_hidden, d_weight}) {
        if (product) {
            fusion.replaced.push_back(product.id);
            fusion.outputs.push_back(product.node->outputs[0]);
        }
    }
    gradients.accumulates = gradients.weight && absorb_running_sum(graph, uses, fusion);
    return gradients;
}

/// Those that can come from the same pass as the loss. Empty if anything else reads the logits.
std::optional<HeadLoss::Gradients> absorb_readers(const Graph& graph, const Uses& uses, ValueId logits,
                                                  Fusion& fusion) {
    if (uses.only_reader(logits)) {
        return HeadLoss::Gradients{};
    }
    const auto backward = match_reader<CrossEntropyBackward>(graph, uses, logits);
    if (!backward || backward.op->options.per_row || uses.readers(logits).size() != 2 ||
        backward.node->inputs[1] != fusion.inputs[2] || !is_known_at_start(graph, backward.node->inputs[2])) {
        return std::nullopt;
    }
    return absorb_backward(graph, uses, backward, fusion);
}

/// Its logits have no readers but those of the student's.
bool absorb_teacher(const Graph& graph, const Uses& uses, const Node& loss, Fusion& fusion) {
    const ValueId logits = loss.inputs.back();
    const auto head = projection_at(graph, graph[logits].producer);
    if (!head || uses.escapes(logits) || uses.readers(logits) != uses.readers(loss.inputs[0])) {
        return false;
    }
    fusion.replaced.push_back(head.id);
    fusion.inputs.insert(fusion.inputs.end(), head.node->inputs.begin(), head.node->inputs.end());
    return true;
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
    return how + (!loss.text().empty() && !how.empty() ? ", " : "") + loss.text();
}

Types HeadLoss::infer(const Types& inputs) const {
    require_count(inputs, teacher_input() + (loss.distillation ? 2 : 0));
    require(gradients.weight || !gradients.accumulates, "only the weight's gradient can be added to a sum");
    require(inputs[Weight].shape.rank() == 2, "the weight must be a matrix");
    Types operands{MatMul(projection).infer({inputs[Hidden], inputs[Weight]})[0], inputs[Targets]};
    if (loss.distillation) {
        operands.push_back(MatMul(projection).infer({inputs[teacher_input()], inputs.back()})[0]);
    }
    const TensorType result = CrossEntropy(loss).infer(operands)[0];
    Types outputs(gives_loss() ? 1 : 0, result);
    if (gradients.any()) {
        require_type(inputs[DLoss], result, "the loss's gradient");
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
    const std::vector<ProductShape> all = products(types.inputs);
    double total = (gradients.any() ? 5 : 4) * static_cast<double>(all[0].m) * static_cast<double>(all[0].n);
    for (const ProductShape& product : all) {
        total += product.flops();
    }
    return total;
}

double HeadLoss::bytes(const Signature& types) const {
    // Each further chunk reads the weight again, twice for d_hidden, and reads and writes the sum of d_weight.
    const Index rows = types.inputs[Hidden].shape.rows();
    const Index per_chunk = 1 + (gradients.hidden ? 1 : 0) + (gradients.weight ? 2 : 0);
    const Index further = ceil_div(rows, most_rows.value_or(rows)) - 1;
    const Index each = per_chunk * types.inputs[Weight].bytes() + (loss.distillation ? types.inputs.back().bytes() : 0);
    return Op::bytes(types) + static_cast<double>(further) * static_cast<double>(each);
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
    if (loss.distillation) {
        all.push_back(product_shape(inputs[teacher_input()].shape, inputs.back().shape, projection));
    }
    return all;
}

std::vector<Index> HeadLoss::product_operands() const {
    return loss.distillation ? std::vector<Index>{Hidden, Weight, teacher_input(), teacher_input() + 1}
                             : std::vector<Index>{Hidden, Weight};
}

/// The fp8 scale of the logits' gradients comes from the one number that bounds them, which only a plain sum has.
Arithmetic HeadLoss::nearest_arithmetic(Arithmetic wanted) const {
    wanted.input = is_scaled(wanted.input) && (loss.per_row || loss.distillation) ? DType::BF16 : wanted.input;
    return wanted;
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
    return {{weight_output(), Sum}};
}

Tensors HeadLoss::decompose(const Tensors& inputs) const {
    Tensors operands{matmul(inputs[Hidden], inputs[Weight], projection), inputs[Targets]};
    if (loss.distillation) {
        operands.push_back(matmul(inputs[teacher_input()], inputs.back(), projection));
    }
    Tensors outputs = gives_loss() ? emit(CrossEntropy(loss), operands) : Tensors{};
    if (!gradients.any()) {
        return outputs;
    }
    operands.insert(operands.begin() + 2, inputs[DLoss]);
    const Tensor d_logits = emit(CrossEntropyBackward(loss), operands)[0];
    if (gradients.hidden) {
        outputs.push_back(matmul(d_logits, inputs[Weight], for_hidden));
    }
    if (gradients.weight) {
        const Tensor d_weight = matmul(d_logits, inputs[Hidden], for_weight);
        outputs.push_back(gradients.accumulates ? add(inputs[Sum], d_weight) : d_weight);
    }
    return outputs;
}

std::optional<Fusion> fuse_head_gradients(const Graph& graph, const Uses& uses, NodeId start) {
    const auto backward = match<CrossEntropyBackward>(graph, start);
    if (!backward || !backward.op->options.per_row || backward.op->options.distillation) {
        return std::nullopt;
    }
    const auto head = projection_at(graph, graph[backward.node->inputs[0]].producer);
    if (!head) {
        return std::nullopt;
    }
    Fusion fusion{.inputs = {head.node->inputs[0], head.node->inputs[1], backward.node->inputs[1]}};
    const std::optional<HeadLoss::Gradients> gradients = absorb_backward(graph, uses, backward, fusion);
    if (!gradients) {
        return std::nullopt;
    }
    fusion.op = std::make_shared<HeadLoss>(*gradients, backward.op->options);
    return fusion;
}

std::optional<Fusion> fuse_head_loss(const Graph& graph, const Uses& uses, NodeId start) {
    const auto head = projection_at(graph, start);
    if (!head) {
        return std::nullopt;
    }
    const ValueId logits = head.node->outputs[0];
    const auto loss = match_reader<CrossEntropy>(graph, uses, logits);
    if (!loss || loss.node->inputs[0] != logits || uses.escapes(logits)) {
        return std::nullopt;
    }
    Fusion fusion{{start, loss.id},
                  nullptr,
                  {head.node->inputs[0], head.node->inputs[1], loss.node->inputs[1]},
                  loss.node->outputs};
    const std::optional<HeadLoss::Gradients> gradients = absorb_readers(graph, uses, logits, fusion);
    if (!gradients || (loss.op->options.distillation && !absorb_teacher(graph, uses, *loss.node, fusion))) {
        return std::nullopt;
    }
    fusion.op = std::make_shared<HeadLoss>(*gradients, loss.op->options);
    return fusion;
}

} // namespace vernier::ops
