#pragma once

#include "engine/graph/meaning.h"
#include "engine/graph/op.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace vernier {

enum class ValueId : std::int32_t {};
enum class NodeId : std::int32_t {};

constexpr Index index_of(ValueId id) {
    return static_cast<Index>(id);
}

constexpr Index index_of(NodeId id) {
    return static_cast<Index>(id);
}

/// What a value is for. That decides its arena and how long it lives.
enum class Role : std::uint8_t {
    Input,     ///< Written by the host before each run.
    Parameter, ///< Lasts from run to run, as do all but inputs and activations.
    Master,    ///< The fp32 copy of a narrow parameter, which the optimizer works on.
    Gradient,  ///< Of a parameter.
    OptimizerState,
    Activation,
    Cache, ///< Keys and values that a generating model keeps from run to run.
};

enum class Phase : std::uint8_t { Forward, Backward, Optimizer };

std::string_view name_of(Role role);
std::string_view name_of(Phase phase);
std::optional<Phase> phase_named(std::string_view name);

constexpr bool is_persistent(Role role) {
    return role != Role::Input && role != Role::Activation;
}

/// Where in the model something comes from. Every pass keeps it.
struct Origin {
    std::string module; ///< A dotted path, as in the checkpoint: "model.layers.3.mlp".
    Phase phase = Phase::Forward;
    std::vector<NodeId> sources; ///< The nodes of the graph as first built that it stands for, or derives from.
    bool recomputed = false;     ///< It repeats a node of the forward phase, whose results were not kept.

    /// For a node that stands for another too.
    void add_sources_of(const Origin& other);
};

struct Value {
    std::string name;
    TensorType type;
    Role role = Role::Activation;
    Origin origin;
    std::optional<NodeId> producer; ///< None for a source: an input, or state that exists before the run.
    Meaning meaning;
};

struct Node {
    OpPtr op;
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    Origin origin;
    Arithmetic arithmetic;
};

/// A value that the host reads after a run.
struct Output {
    std::string name;
    ValueId value;
};

/// A declared alias: `next` is computed in the memory of the source `state`, and so is that state on the next run.
struct Update {
    ValueId state;
    ValueId next;
};

/// A computation in single-assignment form. A node comes after those that it reads from.
class Graph {
public:
    [[nodiscard]] const Value& operator[](ValueId id) const { return values_[index_of(id)]; }
    [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[index_of(id)]; }
    [[nodiscard]] const std::vector<Value>& values() const { return values_; }
    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
    [[nodiscard]] const std::vector<Output>& outputs() const { return outputs_; }
    [[nodiscard]] const std::vector<Update>& updates() const { return updates_; }

    [[nodiscard]] std::vector<ValueId> value_ids() const;
    [[nodiscard]] std::vector<NodeId> node_ids() const;
    [[nodiscard]] std::vector<ValueId> sources(Role role) const;
    /// The number of nodes before the optimizer's, which come last once the graph is scheduled.
    [[nodiscard]] Index nodes_before_optimizer() const;
    /// The updates that the forward phase makes to parameters, as a batch norm does to its mean and variance.
    [[nodiscard]] std::vector<Update> running_statistics() const;
    /// The output of this name, or else the source.
    [[nodiscard]] std::optional<ValueId> find(std::string_view name) const;
    [[nodiscard]] Types types(const std::vector<ValueId>& ids) const;
    [[nodiscard]] Signature signature(const Node& node) const {
        return {types(node.inputs), types(node.outputs), node.arithmetic};
    }

    ValueId add_source(std::string name, TensorType type, Role role, Origin origin, Meaning meaning = {});
    /// Infers the output types. Throws an Error that names the module, the op and its operands if they do not fit.
    NodeId add_node(OpPtr op, std::vector<ValueId> inputs, Origin origin);
    /// The same, for a node that has been given its precision. Its operands may differ in dtype.
    NodeId add_node(OpPtr op, std::vector<ValueId> inputs, Origin origin, const std::vector<DType>& outputs,
                    Arithmetic arithmetic);
    void add_output(std::string name, ValueId value);
    void add_update(ValueId state, ValueId next) { updates_.push_back({state, next}); }
    /// Of a value that a node computes.
    void label(ValueId id, std::string name, Role role, Meaning meaning = {});
    void store_in_panels(ValueId source, PanelLayout panels) { values_[index_of(source)].type.panels = panels; }

private:
    NodeId append(Node node, Types outputs);

    std::vector<Value> values_;
    std::vector<Node> nodes_;
    std::vector<Output> outputs_;
    std::vector<Update> updates_;
    std::map<std::string, ValueId, std::less<>> named_; ///< The outputs and the sources.
    std::map<std::string, Index> stems_;                ///< How often each has named a node's outputs.
};

/// The same shapes, row-major and with every float fp32: what an op's inference sees of operands stored otherwise.
Types as_reals(Types types);

/// Who reads each value of a graph.
class Uses {
public:
    explicit Uses(const Graph& graph);

    /// In order, once for each operand that is this value.
    [[nodiscard]] const std::vector<NodeId>& readers(ValueId id) const { return readers_[index_of(id)]; }
    /// Whether it is needed after the run, as an output or as the next state.
    [[nodiscard]] bool escapes(ValueId id) const { return escapes_[index_of(id)]; }
    /// Its reader, if nothing else needs it.
    [[nodiscard]] std::optional<NodeId> only_reader(ValueId id) const;

private:
    std::vector<std::vector<NodeId>> readers_;
    std::vector<bool> escapes_;
};

} // namespace vernier
