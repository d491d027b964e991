#include "engine/compile/recompute.h"

#include "engine/compile/repeats.h"
#include "engine/graph/rewriter.h"
#include "engine/ops/registry.h"

#include <algorithm>

namespace vernier {

Recomputation cheap_recomputation(const Graph& graph) {
    const Uses uses(graph);
    Recomputation chosen;
    for (const Node& node : graph.nodes()) {
        chosen.repeats.push_back(node.origin.phase == Phase::Forward && ops::is_always_recomputed(*node.op) &&
                                 !uses.escapes(node.outputs[0]));
    }
    return chosen;
}

Graph recompute(const Graph& graph, const Recomputation& chosen) {
    const Ordering ordering(graph);
    std::vector<bool> repeats = chosen.repeats;
    repeats.resize(graph.nodes().size());
    Rewriter rewriter(graph);
    Graph& result = rewriter.builder().graph();
    std::map<ValueId, ValueId> repeat_of;
    for (const Turn& turn : ordering.turns(repeats)) {
        const Node& node = graph.nodes()[turn.node];
        std::vector<ValueId> inputs;
        for (const ValueId input : node.inputs) {
            const bool is_repeat = ordering.reads_repeat(repeats, turn, input) && repeat_of.contains(input);
            inputs.push_back(is_repeat ? repeat_of[input] : rewriter({input})[0].id());
        }
        std::vector<DType> dtypes;
        std::ranges::transform(graph.types(node.outputs), std::back_inserter(dtypes), &TensorType::dtype);
        const Origin origin =
            turn.is_repeat ? Origin{node.origin.module, Phase::Backward, node.origin.sources, true} : node.origin;
        const std::vector<ValueId> outputs =
            result[result.add_node(node.op, inputs, origin, dtypes, node.arithmetic)].outputs;
        if (!turn.is_repeat) {
            rewriter.replace(node.outputs, rewriter.builder().tensors(outputs));
            continue;
        }
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const std::string& name = graph[node.outputs[i]].name;
            result.label(outputs[i], name + " (again)", Role::Activation, {.of = name});
            repeat_of[node.outputs[i]] = outputs[i];
        }
    }
    return rewriter.finish();
}

} // namespace vernier
