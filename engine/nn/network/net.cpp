#include "engine/formats/format_version.h"
#include "engine/nn/network/graph_file.h"
#include "engine/nn/network/lowering.h"
#include "engine/nn/network/net_data.h"
#include "engine/nn/network/printing.h"

#include <algorithm>

namespace vernier::nn {
namespace {

Index step_in(const Net& net, const Tensor& tensor) {
    if (&tensor.net().data() != &net.data()) {
        throw bad_input("{} belongs to another net", tensor.name());
    }
    return tensor.step();
}

std::string next_name(Net::Data& data, const std::string& layer_kind) {
    const std::string stem = data.module + layer_kind;
    std::string name;
    do {
        name = fmt::format("{}_{}", stem, ++data.unnamed[stem]);
    } while (data.network.find(name));
    return name;
}

/// A mistake in a shape is reported at the line that has it.
Tensor declare(const Net& net, const std::string& name, const std::string& layer_kind, network::Attributes attributes) {
    try {
        network::parse_shape(std::get<std::string>(attributes.at("shape")));
    } catch (const Error& error) {
        throw error.at(name);
    }
    return {net, net.data().network.add({name, layer_kind, {}, std::move(attributes)})};
}

} // namespace

Tensor add_step(const std::string& layer_kind, const std::vector<Operand>& operands, network::Attributes attributes) {
    const auto first = std::ranges::find_if(operands, [](Operand each) { return each.tensor() != nullptr; });
    if (first == operands.end()) {
        throw bad_input("{} needs a tensor among its operands", layer_kind);
    }
    const Net& net = first->tensor()->net();
    std::vector<Index> steps;
    steps.reserve(operands.size());
    for (const Operand operand : operands) {
        steps.push_back(operand.tensor() != nullptr ? step_in(net, *operand.tensor())
                                                    : net.constant(operand.number()).step());
    }
    return {net, net.data().network.add({next_name(net.data(), layer_kind), layer_kind, steps, std::move(attributes)})};
}

Net::Net() : data_(std::make_shared<Data>()) {}

Net Net::load(const std::string& path) {
    const Net net;
    net.data().network = network::read_graph(JsonDocument::load(path).root());
    return net;
}

Tensor Net::input(const std::string& name, const std::string& shape) const {
    return declare(*this, name, "input", {{"shape", shape}, {"classes", 0.0}});
}

Tensor Net::integers(const std::string& name, Size classes, const std::string& shape) const {
    if (classes < 1) {
        throw bad_input("{}: there must be at least one class", name);
    }
    return declare(*this, name, "input", {{"shape", shape}, {"classes", static_cast<double>(classes)}});
}

Tensor Net::parameter(const std::string& name, const std::string& shape, const Init& init) const {
    return declare(*this, data_->module + name, "parameter",
                   {{"shape", shape}, {"init", init.kind}, {"scale", init.scale}});
}

Tensor Net::state(const std::string& name, const std::string& shape, double value) const {
    return declare(*this, data_->module + name, "state", {{"shape", shape}, {"value", value}});
}

Tensor Net::constant(double value) const {
    return {*this, data_->network.add({next_name(*data_, "constant"), "constant", {}, {{"value", value}}})};
}

Tensor Net::operator[](const std::string& name) const {
    if (const std::optional<Index> step = data_->network.find(name)) {
        return {*this, *step};
    }
    throw bad_input("the net has no tensor named {}", name);
}

void Net::update(const Tensor& state, const Tensor& next) const {
    data_->network.add_update(step_in(*this, state), step_in(*this, next));
}

void Net::output(const std::string& name, const Tensor& tensor) const {
    data_->network.add_output(name, step_in(*this, tensor));
}

void Net::minimize(const Tensor& loss) const {
    data_->network.set_loss(step_in(*this, loss));
}

Size Net::parameter_count() const {
    std::vector<ParameterSpec> parameters = network::parameters_of(network::infer_shapes(data_->network));
    std::erase_if(parameters, [](const ParameterSpec& spec) { return spec.is_buffer; });
    return count_elements(parameters);
}

std::string Net::text() const {
    return network::to_text(network::infer_shapes(data_->network));
}

std::string Net::dot() const {
    return network::to_dot(network::infer_shapes(data_->network));
}

void Net::save(const std::string& path) const {
    // So that no file is written which would not train.
    if (const network::ShapedNetwork shaped = network::infer_shapes(data_->network); shaped.network.loss()) {
        network::lower(shaped, {.batch = 2});
    }
    require_folder_of(path);
    require_replaceable(path, network::graph_format, network::graph_version, "graph file");
    write_file(path, network::graph_text(data_->network));
}

std::string Tensor::name() const {
    return net_.data().network[step_].name;
}

std::string Tensor::shape() const {
    return network::infer_shapes(net_.data().network).forms[step_].text();
}

Scope::Scope(Net net, const std::string& name) : net_(std::move(net)), outer_length_(net_.data().module.size()) {
    net_.data().module += name + ".";
}

Scope::~Scope() {
    net_.data().module.resize(outer_length_);
}

} // namespace vernier::nn
