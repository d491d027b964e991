#include "engine/passes/sparsity.h"

#include "engine/core/error.h"
#include "engine/graph/meaning.h"
#include "engine/graph/rewriter.h"
#include "engine/ops/fusion.h"
#include "engine/ops/matmul.h"
#include "engine/ops/sparse.h"

namespace vernier {
namespace {

Tensor sparse_product(Tensor x, Tensor weight, bool transposed) {
    Graph& graph = weight.builder().graph();
    const Tensors packed = emit(ops::SparsePack(transposed), {weight});
    graph.label(packed[0].id(), graph[weight.id()].name + suffix::packed, Role::Activation,
                {Meaning::Packed, graph[weight.id()].name});
    return emit(ops::SparseMatMul{}, {x, packed[0], packed[1]})[0];
}

} // namespace

Tensor masked_gradient(Tensor parameter, Tensor gradient, const Sparsity& sparsity) {
    Builder& builder = parameter.builder();
    const Value weight = builder.graph()[parameter.id()]; // A copy, because the graph is about to grow.
    const auto pruned = sparsity.transposed.find(weight.name);
    if (pruned == sparsity.transposed.end()) {
        return gradient;
    }
    builder.set_origin({weight.origin.module, Phase::Backward, {}});
    const ops::SparseLayout layout(weight.type.shape, pruned->second);
    const Tensor mask = builder.source(weight.name + suffix::mask, layout.metadata_type(), Role::OptimizerState,
                                       {Meaning::Mask, weight.name});
    return emit(ops::SparseMask(layout.transposed), {gradient, mask})[0];
}

Graph use_sparse_products(const Graph& graph, const Sparsity& sparsity) {
    Rewriter rewriter(graph);
    for (const NodeId id : graph.node_ids()) {
        const Node& node = graph[id];
        const auto product = ops::match<ops::MatMul>(graph, id);
        if (!product || node.origin.phase != Phase::Forward ||
            !sparsity.transposed.contains(graph[node.inputs[1]].name)) {
            rewriter.copy(node);
            continue;
        }
        const bool transposed = sparsity.transposed.at(graph[node.inputs[1]].name);
        ensure(product.op->transposes == Transposes{.b = !transposed}, "a product sums along the sparse axis");
        rewriter.builder().set_origin(node.origin);
        const Tensors operands = rewriter(node.inputs);
        rewriter.replace(node.outputs, {sparse_product(operands[0], operands[1], transposed)});
    }
    return rewriter.finish();
}

} // namespace vernier
