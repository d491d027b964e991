#include "engine/graph/printer.h"

#include <fmt/core.h>

namespace vernier {
namespace {

std::string list(const Graph& graph, const std::vector<ValueId>& ids, bool with_types) {
    std::string text;
    for (const ValueId id : ids) {
        text += fmt::format("{}%{}", text.empty() ? "" : ", ", index_of(id));
        if (with_types) {
            text += ": " + to_string(graph[id].type);
        }
    }
    return text;
}

} // namespace

std::string to_string(const Graph& graph) {
    std::string text;
    for (const ValueId id : graph.value_ids()) {
        if (!graph[id].producer) {
            text += fmt::format("{} = {} {}\n", list(graph, {id}, true), name_of(graph[id].role), graph[id].name);
        }
    }
    for (const Node& node : graph.nodes()) {
        std::string attributes = node.op->attributes();
        if (!node.arithmetic.is_fp32()) {
            attributes += fmt::format("{}{} products, {} sums", attributes.empty() ? "" : "; ",
                                      input_name(node.arithmetic.input), name_of(node.arithmetic.accumulation));
        }
        text += fmt::format("{} = {}({}{}{})  # {}{}{}\n", list(graph, node.outputs, true), node.op->name(),
                            list(graph, node.inputs, false), attributes.empty() ? "" : "; ", attributes,
                            name_of(node.origin.phase), node.origin.module.empty() ? "" : " ", node.origin.module);
    }
    for (const Output& output : graph.outputs()) {
        text += fmt::format("output {} = %{}\n", output.name, index_of(output.value));
    }
    for (const Update& update : graph.updates()) {
        text += fmt::format("update %{} <- %{}\n", index_of(update.state), index_of(update.next));
    }
    return text;
}

} // namespace vernier
