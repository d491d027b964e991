#include "engine/graph/rewriter.h"

#include "engine/core/error.h"

#include <algorithm>

namespace vernier {

Rewriter::Rewriter(const Graph& old) : old_(&old), replacements_(old.values().size()) {
    for (const ValueId id : old.value_ids()) {
        const Value& value = old[id];
        if (!value.producer) {
            replacements_[index_of(id)] =
                builder_.graph().add_source(value.name, value.type, value.role, value.origin, value.meaning);
        }
    }
}

ValueId Rewriter::replacement(ValueId old) const {
    const std::optional<ValueId> id = replacements_[index_of(old)];
    if (!id) {
        internal_fault(fmt::format("a pass reads {} before it has rewritten it", (*old_)[old].name));
    }
    return *id;
}

Tensors Rewriter::operator()(const std::vector<ValueId>& old) {
    Tensors result;
    for (const ValueId id : old) {
        result.emplace_back(builder_, replacement(id));
    }
    return result;
}

void Rewriter::replace(const std::vector<ValueId>& old, const Tensors& replacements) {
    ensure(old.size() == replacements.size(), "every replaced value has one replacement");
    for (std::size_t i = 0; i < old.size(); ++i) {
        const Value& value = (*old_)[old[i]];
        ensure(value.type == replacements[i].type(), "a replacement has the type of what it replaces");
        builder_.graph().label(replacements[i].id(), value.name, value.role, value.meaning);
        replacements_[index_of(old[i])] = replacements[i].id();
    }
}

void Rewriter::copy(const Node& node) {
    std::vector<ValueId> inputs(node.inputs.size());
    std::ranges::transform(node.inputs, inputs.begin(), [&](ValueId id) { return replacement(id); });
    std::vector<DType> dtypes(node.outputs.size());
    std::ranges::transform(node.outputs, dtypes.begin(), [&](ValueId id) { return (*old_)[id].type.dtype; });
    Graph& graph = builder_.graph();
    const NodeId id = graph.add_node(node.op, std::move(inputs), node.origin, dtypes, node.arithmetic);
    replace(node.outputs, builder_.tensors(graph[id].outputs));
}

Graph Rewriter::finish() {
    for (const Output& output : old_->outputs()) {
        builder_.graph().add_output(output.name, replacement(output.value));
    }
    for (const Update& update : old_->updates()) {
        builder_.graph().add_update(replacement(update.state), replacement(update.next));
    }
    return builder_.finish();
}

} // namespace vernier
