#include "engine/models/coreml/export.h"

#include "engine/models/coreml/writer.h"
#include "engine/models/open_model.h"
#include "engine/nn/network/lowering.h"
#include "engine/ops/rope.h"

#include <algorithm>
#include <set>

namespace vernier::coreml {
namespace {

const LoweringTable& lowering_table() {
    static const LoweringTable table = [] {
        LoweringTable all;
        add_decoder_ops(all);
        add_network_ops(all);
        return all;
    }();
    return table;
}

/// A forward graph, and the part of it that is wanted.
struct Part {
    Graph graph;
    std::map<std::string, ValueId> outputs;
    Index first_node = 0;                       ///< What earlier ones compute becomes an input.
    std::map<ValueId, std::string> input_names; ///< For those.
};

Part part_of_network(const network::ShapedNetwork& shaped) {
    Part part{network::lower(shaped, {.purpose = Purpose::Predict})};
    for (const Output& output : part.graph.outputs()) {
        part.outputs.emplace(output.name.substr(port::result.size()), output.value);
    }
    return part;
}

Part part_of_decoder(DecoderConfig config, const ExportOptions& options) {
    config.lora.reset(); // The weights come merged.
    auto [graph, stages, side_inputs, parameters] = build_logits(config, {.shape = {1, options.tokens}});
    if (!options.layer) {
        return {std::move(graph), {{"logits", stages.back().states}}};
    }
    if (*options.layer < 0 || *options.layer >= std::ssize(config.layers)) {
        throw bad_input("--layer is {}, but the model's layers go from 0 to {}", *options.layer,
                        config.layers.size() - 1);
    }
    const Stage& before = stages[*options.layer];
    side_inputs.emplace(before.states, "hidden_states");
    return {std::move(graph), {{"output", stages[*options.layer + 1].states}}, before.end, std::move(side_inputs)};
}

std::string without_data_prefix(const std::string& name) {
    return name.starts_with(port::data) ? name.substr(port::data.size()) : name;
}

/// Lowers what the outputs need, and nothing else.
class Translator {
public:
    Translator(const Part& part, const Model& model, const WeightSource& weights, DType dtype)
        : part_(&part),
          graph_(&part.graph),
          parameters_(model.parameters()),
          weights_(&weights),
          writer_(program_, dtype == DType::F16 ? Type::F16 : Type::F32) {
        for (const NodeId id : needed_nodes()) {
            translate((*graph_)[id]);
        }
        for (const auto& [name, value] : part.outputs) {
            program_.output(name, var_of(value));
        }
    }

    [[nodiscard]] const Program& program() const { return program_; }

private:
    /// Positions are always 0, 1, 2 and so on, so what follows from them alone is a constant.
    [[nodiscard]] bool is_table(ValueId id) const {
        const std::optional<NodeId> producer = (*graph_)[id].producer;
        return producer && dynamic_cast<const ops::RopeTable*>((*graph_)[*producer].op.get()) != nullptr;
    }

    [[nodiscard]] std::set<NodeId> needed_nodes() const {
        std::set<NodeId> needed;
        std::vector<ValueId> open;
        std::ranges::transform(part_->outputs, std::back_inserter(open), [](auto& output) { return output.second; });
        while (!open.empty()) {
            const ValueId id = open.back();
            open.pop_back();
            const std::optional<NodeId> producer = (*graph_)[id].producer;
            if (producer && index_of(*producer) >= part_->first_node && !is_table(id) &&
                needed.insert(*producer).second) {
                std::ranges::copy((*graph_)[*producer].inputs, std::back_inserter(open));
            }
        }
        return needed;
    }

    void translate(const Node& node) {
        program_.name_after(node.origin.module);
        try {
            Vars operands(node.inputs.size());
            std::ranges::transform(node.inputs, operands.begin(), [&](ValueId id) { return var_of(id); });
            const LoweringTable::Entry* builder = lowering_table().find(*node.op);
            if (builder == nullptr) {
                throw unmet("Core ML has nothing for it");
            }
            const Vars results = (*builder)(*node.op, writer_, operands, graph_->signature(node));
            for (std::size_t i = 0; i < results.size(); ++i) {
                vars_.emplace(node.outputs[i], results[i]);
            }
        } catch (const Error& error) {
            throw error.at(
                fmt::format("{} ({}) cannot be lowered to Core ML", (*graph_)[node.outputs[0]].name, node.op->name()));
        }
    }

    Var var_of(ValueId id) {
        if (const auto known = vars_.find(id); known != vars_.end()) {
            return known->second;
        }
        return vars_[id] = source(id);
    }

    Var source(ValueId id) {
        const Value& value = (*graph_)[id];
        const Shape& shape = value.type.shape;
        if (value.role == Role::Parameter) {
            return weight(value);
        }
        if (value.producer && is_table(id)) {
            return table((*graph_)[*value.producer]);
        }
        if (value.name == port::positions || value.name.starts_with(port::counting)) {
            return program_.integers(counting<Index>(shape), shape);
        }
        const std::string name = value.producer ? part_->input_names.at(id) : without_data_prefix(value.name);
        return is_float(value.type.dtype) ? program_.cast(program_.input(name, Type::F32, shape), writer_.real())
                                          : program_.input(name, Type::I32, shape);
    }

    template <class Number>
    static std::vector<Number> counting(const Shape& shape) {
        std::vector<Number> values(shape.elements());
        for (Index i = 0; i < shape.elements(); ++i) {
            values[i] = static_cast<Number>(i % shape.columns());
        }
        return values;
    }

    Var table(const Node& node) {
        const Signature types = graph_->signature(node);
        const std::vector<double> positions = counting<double>(types.inputs[0].shape);
        std::vector<double> values(types.outputs[0].shape.elements());
        node.op->reference({types, {positions}, {values}});
        return program_.table(writer_.real(), types.outputs[0].shape,
                              [all = std::move(values)](Index i) { return all[i]; });
    }

    Var weight(const Value& value) {
        const ParameterSpec& spec = *std::ranges::find(parameters_, value.name, &ParameterSpec::name);
        const TensorType type{dtype_of(writer_.real()), spec.shape};
        return program_.weight(writer_.real(), spec.shape, [&spec, weights = weights_, type](File& file) {
            const BlockSource elements = (*weights)(spec);
            if (!is_finite(elements, type)) {
                throw unmet("not exported, because {} is not finite in {}", spec.name, name_of(type.dtype));
            }
            visit_blocks(elements, type, [&](std::span<const std::byte> bytes) { file.write(bytes); });
        });
    }

    const Part* part_;
    const Graph* graph_;
    std::vector<ParameterSpec> parameters_;
    const WeightSource* weights_;
    Program program_;
    Writer writer_;
    std::map<ValueId, Var> vars_;
};

} // namespace

void export_model(const Model& model, const WeightSource& weights, const fs::path& folder,
                  const ExportOptions& options) {
    const network::ShapedNetwork* shaped = network_of(model);
    const WeightSource merged = model.merged(weights);
    Staged staged(folder);
    try {
        const Part part =
            shaped != nullptr ? part_of_network(*shaped) : part_of_decoder(language_model(model).config(), options);
        Translator(part, model, merged, options.dtype).program().write(staged.path());
    } catch (const Error& error) {
        throw error.at(model.config_path().string());
    }
    staged.commit();
}

} // namespace vernier::coreml
