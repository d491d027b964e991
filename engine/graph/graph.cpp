#include "engine/graph/graph.h"

#include "engine/core/error.h"

#include <algorithm>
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

Types infer_or_explain(const Graph& graph, const Op& op, const std::vector<ValueId>& inputs, const Types& types,
                       const Origin& origin) {
    try {
        return op.infer(types);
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
    constexpr std::array names{"input",           "parameter",  "master weight", "gradient",
                               "optimizer state", "activation", "cache"};
    return names.at(static_cast<std::size_t>(role));
}

std::string_view name_of(Phase phase) {
    constexpr std::array names{"forward", "backward", "optimizer"};
    return names.at(static_cast<std::size_t>(phase));
}

std::optional<Phase> phase_named(std::string_view name) {
    for (const Phase phase : {Phase::Forward, Phase::Backward, Phase::Optimizer}) {
        if (name_of(phase) == name) {
            return phase;
        }
    }
    return std::nullopt;
}

void Origin::add_sources_of(const Origin& other) {
    for (const NodeId source : other.sources) {
        if (std::ranges::find(sources, source) == sources.end()) {
            sources.push_back(source);
        }
    }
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

Index Graph::nodes_before_optimizer() const {
    return std::ranges::count_if(nodes_, [](const Node& node) { return node.origin.phase != Phase::Optimizer; });
}

std::vector<Update> Graph::running_statistics() const {
    std::vector<Update> found = updates_;
    std::erase_if(found, [&](Update update) {
        return (*this)[update.state].role != Role::Parameter || (*this)[update.next].origin.phase != Phase::Forward;
    });
    return found;
}

std::optional<ValueId> Graph::find(std::string_view name) const {
    const auto found = named_.find(name);
    return found != named_.end() ? std::optional(found->second) : std::nullopt;
}

Types Graph::types(const std::vector<ValueId>& ids) const {
    Types result;
    result.reserve(ids.size());
    for (const ValueId id : ids) {
        result.push_back((*this)[id].type);
    }
    return result;
}

ValueId Graph::add_source(std::string name, TensorType type, Role role, Origin origin, Meaning meaning) {
    if (type.shape.elements() == 0) {
        throw bad_input("{} has the empty shape {}", name, to_string(type.shape));
    }
    const auto id = static_cast<ValueId>(values_.size());
    named_.emplace(name, id);
    values_.push_back({std::move(name), std::move(type), role, std::move(origin), std::nullopt, std::move(meaning)});
    return id;
}

void Graph::add_output(std::string name, ValueId value) {
    named_.insert_or_assign(name, value);
    outputs_.push_back({std::move(name), value});
}

NodeId Graph::add_node(OpPtr op, std::vector<ValueId> inputs, Origin origin) {
    Types outputs = infer_or_explain(*this, *op, inputs, types(inputs), origin);
    return append({std::move(op), std::move(inputs), {}, std::move(origin)}, std::move(outputs));
}

NodeId Graph::add_node(OpPtr op, std::vector<ValueId> inputs, Origin origin, const std::vector<DType>& outputs,
                       Arithmetic arithmetic) {
    Types typed = infer_or_explain(*this, *op, inputs, as_reals(types(inputs)), origin);
    ensure(typed.size() == outputs.size(), "every output is given a dtype");
    for (std::size_t i = 0; i < typed.size(); ++i) {
        typed[i].dtype = outputs[i];
    }
    return append({std::move(op), std::move(inputs), {}, std::move(origin), arithmetic}, std::move(typed));
}

NodeId Graph::append(Node node, Types outputs) {
    const auto id = static_cast<NodeId>(nodes_.size());
    if (node.origin.sources.empty()) {
        node.origin.sources = {id};
    }
    // A policy pins tensors by name, so the second add of a module is "add#2".
    std::string stem = qualified(node.origin.module, node.op->name());
    if (const Index count = ++stems_[stem]; count > 1) {
        stem += fmt::format("#{}", count);
    }
    for (TensorType& type : outputs) {
        std::string name = node.outputs.empty() ? stem : fmt::format("{}.{}", stem, node.outputs.size());
        node.outputs.push_back(static_cast<ValueId>(values_.size()));
        values_.push_back({std::move(name), std::move(type), Role::Activation, node.origin, id});
    }
    nodes_.push_back(std::move(node));
    return id;
}

void Graph::label(ValueId id, std::string name, Role role, Meaning meaning) {
    Value& value = values_[index_of(id)];
    value.name = std::move(name);
    value.role = role;
    value.meaning = std::move(meaning);
}

Types as_reals(Types types) {
    for (TensorType& type : types) {
        type.dtype = is_float(type.dtype) ? DType::F32 : type.dtype;
        type.panels = {};
    }
    return types;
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
