#include "engine/ops/embedding.h"

#include "engine/ops/add.h"
#include "engine/ops/checks.h"

#include <algorithm>

namespace vernier::ops {

std::string Embedding::attributes() const {
    return padding_id < 0 ? "" : fmt::format("padding_id={}", padding_id);
}

Types Embedding::infer(const Types& inputs) const {
    require_count(inputs, 2);
    const TensorType& table = inputs[0];
    require(is_float(table.dtype) && table.shape.rank() >= 2, "the table must be a matrix of floats");
    require(inputs[1].dtype == DType::I32, "the ids must be int32");
    return {{table.dtype, inputs[1].shape.with_appended(table.shape.columns())}};
}

double Embedding::bytes(const Signature& types) const {
    return static_cast<double>(types.inputs[1].bytes() + 2 * types.outputs[0].bytes());
}

GradientList Embedding::gradient(const GradientRequest& request) const {
    const EmbeddingBackward backward(request.inputs[0].shape(), padding_id);
    return {emit(backward, {request.incoming(), request.inputs[1]})[0], std::nullopt};
}

void Embedding::reference(const ReferenceCall& call) const {
    const Index width = call.types.inputs[0].shape.columns();
    double* next = call.outputs[0].data();
    for (const double id : call.inputs[1]) {
        next = std::copy_n(&call.inputs[0][static_cast<Index>(id) * width], width, next);
    }
}

std::string EmbeddingBackward::attributes() const {
    return fmt::format("table={} padding_id={}", to_string(table), padding_id);
}

Types EmbeddingBackward::infer(const Types& inputs) const {
    require_count(inputs, 2);
    require_floats(inputs[0]);
    require_type(inputs[1], {DType::I32, inputs[0].shape.without_last()}, "the ids");
    require(table.columns() == inputs[0].shape.columns(), "the table is {}", to_string(table));
    return {{inputs[0].dtype, table}};
}

double EmbeddingBackward::flops(const Signature& types) const {
    return elements(types.inputs[0]);
}

void EmbeddingBackward::reference(const ReferenceCall& call) const {
    const Index width = call.types.inputs[0].shape.columns();
    for (Index i = 0; i < std::ssize(call.inputs[0]); ++i) {
        const auto id = static_cast<Index>(call.inputs[1][i / width]);
        if (id != padding_id) {
            call.outputs[0][id * width + i % width] += call.inputs[0][i];
        }
    }
}

GradientList GatherRows::gradient(const GradientRequest& request) const {
    return {emit(ScatterRows(request.inputs[0].shape()), {request.incoming(), request.inputs[1]})[0], std::nullopt};
}

GradientList SegmentSum::gradient(const GradientRequest& request) const {
    return {emit(SegmentSpread(), {request.incoming(), request.inputs[1]})[0], std::nullopt};
}

std::string EmbeddingAccumulate::attributes() const {
    return Embedding(padding_id).attributes();
}

Types EmbeddingAccumulate::infer(const Types& inputs) const {
    require_count(inputs, 3);
    Types table = EmbeddingBackward(inputs[2].shape, padding_id).infer({inputs[0], inputs[1]});
    require_type(inputs[2], table[0], "the sum");
    return table;
}

double EmbeddingAccumulate::flops(const Signature& types) const {
    return elements(types.inputs[0]);
}

double EmbeddingAccumulate::bytes(const Signature& types) const {
    return static_cast<double>(types.inputs[1].bytes() + 3 * types.inputs[0].bytes());
}

std::vector<Overwrite> EmbeddingAccumulate::overwrites(const Types& /*inputs*/) const {
    return {{0, 2}};
}

Tensors EmbeddingAccumulate::decompose(const Tensors& inputs) const {
    return {add(inputs[2], emit(EmbeddingBackward(inputs[2].shape(), padding_id), {inputs[0], inputs[1]})[0])};
}

Tensor embedding(Tensor table, Tensor ids, Index padding_id) {
    return emit(Embedding(padding_id), {table, ids})[0];
}

std::optional<Fusion> fuse_embedding_accumulate(const Graph& graph, const Uses& uses, NodeId start) {
    const auto backward = match<EmbeddingBackward>(graph, start);
    if (!backward) {
        return std::nullopt;
    }
    const ValueId gradient = backward.node->outputs[0];
    const auto sum = match<Add>(graph, uses.only_reader(gradient));
    if (!sum) {
        return std::nullopt;
    }
    return Fusion{{start, sum.id},
                  std::make_shared<EmbeddingAccumulate>(backward.op->padding_id),
                  {backward.node->inputs[0], backward.node->inputs[1], other_operand(*sum.node, gradient)},
                  sum.node->outputs};
}

} // namespace vernier::ops
