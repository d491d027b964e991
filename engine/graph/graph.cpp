#include "engine/graph/graph.h"

#include "engine/core/error.h"

#include <array>

namespace vernier {
namespace {

template <class Id>
std::vector<Id> all_ids(std::size_t count) {
    std::vector<Id> ids(count);
    for (std::size_t i = 0; i < count; ++i) {
        ids[i] = static_cast<Id>(i);
    }
    return ids;
}

std::string qualified(const std::string& module, std::string_view name) {
    return module.empty() ? std::string(name) : fmt::format("{}:{}", module, name);
}

Types infer_or_explain(const Graph& graph, const Op& op, const std::vector<ValueId>& inputs, const Origin& origin) {
    try {
        return op.infer(graph.types(inputs));
    } catch (const Error& error) {
        std::string operands;
        for (const ValueId id : inputs) {
            operands += fmt::format("{}{} {}", operands.empty() ? "" : ", ", graph[id].name, to_string(graph[id].type));
        }
        throw error.at(fmt::format("{}({})", qualified(origin.module, op.name()), operands));
    }
}

} // namespace

std::string_view name_of(Role role) {
    constexpr std::array names{"input", "parameter", "gradient", "optimizer state", "activation"};
    return names.at(static_cast<std::size_t>(role));
}

std::string_view name_of(Phase phase) {
    constexpr std::array names{"forward", "backward", "optimizer"};
    return names.at(static_cast<std::size_t>(phase));
}

std::vector<ValueId> Graph::value_ids() const {
    return all_ids<ValueId>(values_.size());
}

std::vector<NodeId> Graph::node_ids() const {
    return all_ids<NodeId>(nodes_.size());
}

std::vector<ValueId> Graph::sources(Role role) const {
    std::vector<ValueId> ids = value_ids();
    std::erase_if(ids, [&](ValueId id) { return (*this)[id].producer || (*this)[id].role != role; });
    return ids;
}

std::optional<ValueId> Graph::find(std::string_view name) const {
    for (const Output& output : outputs_) {
        if (output.name == name) {
            return output.value;
        }
    }
    for (std::size_t i = 0; i < values_.size(); ++i) {
        if (!values_[i].producer && values_[i].name == name) {
            return static_cast<ValueId>(i);
        }
    }
    return std::nullopt;
}

Types Graph::types(const std::vector<ValueId>& ids) const {
    Types result;
    result.reserve(ids.size());
    for (const ValueId id : ids) {
        result.push_back((*this)[id].type);
    }
    return result;
}

ValueId Graph::add_source(std::string name, TensorType type, Role role, Origin origin) {
    if (type.shape.elements() == 0) {
        throw bad_input("{} has the empty shape {}", name, to_string(type.shape));
    }
    values_.push_back({std::move(name), std::move(type), role, std::move(origin), std::nullopt});
    return static_cast<ValueId>(values_.size() - 1);
}

NodeId Graph::add_node(OpPtr op, std::vector<ValueId> inputs, Origin origin) {
    const auto id = static_cast<NodeId>(nodes_.size());
    if (origin.sources.empty()) {
        origin.sources = {id};
    }
    const std::string stem = qualified(origin.module, op->name());
    std::vector<ValueId> outputs;
    for (TensorType& type : infer_or_explain(*this, *op, inputs, origin)) {
        std::string name = outputs.empty() ? stem : fmt::format("{}.{}", stem, outputs.size());
        outputs.push_back(static_cast<ValueId>(values_.size()));
        values_.push_back({std::move(name), std::move(type), Role::Activation, origin, id});
    }
    nodes_.push_back({std::move(op), std::move(inputs), std::move(outputs), std::move(origin)});
    return id;
}

void Graph::label(ValueId id, std::string name, Role role) {
    Value& value = values_[index_of(id)];
    value.name = std::move(name);
    value.role = role;
}

Uses::Uses(const Graph& graph) : readers_(graph.values().size()), escapes_(graph.values().size()) {
    for (const NodeId node : graph.node_ids()) {
        for (const ValueId input : graph[node].inputs) {
            readers_[index_of(input)].push_back(node);
        }
    }
    for (const Output& output : graph.outputs()) {
        escapes_[index_of(output.value)] = true;
    }
    for (const Update& update : graph.updates()) {
        escapes_[index_of(update.next)] = true;
    }
}

std::optional<NodeId> Uses::only_reader(ValueId id) const {
    return readers(id).size() == 1 && !escapes(id) ? std::optional(readers(id).front()) : std::nullopt;
}

} // namespace vernier
