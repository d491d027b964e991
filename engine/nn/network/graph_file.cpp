#include "engine/nn/network/graph_file.h"

#include "engine/formats/format_version.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace vernier::network {
namespace {

Index step_named(const Network& network, const std::string& name, const JsonView& place) {
    if (const std::optional<Index> step = network.find(name)) {
        return *step;
    }
    throw place.error(fmt::format("no earlier step is named {}", to_text(name)));
}

Step read_step(const Network& network, const JsonView& entry) {
    Step step{entry["name"].text(), entry["op"].text()};
    for (const auto& [key, value] : entry.members()) {
        if (key == "operands") {
            for (const JsonView& operand : value.items()) {
                step.operands.push_back(step_named(network, operand.text(), operand));
            }
        } else if (key != "name" && key != "op") {
            step.attributes.emplace(key, value.is_text() ? Attributes::mapped_type(value.text()) : value.number());
        }
    }
    return step;
}

/// The network says what is wrong, and the file where.
template <class Change>
void at(const JsonView& place, const Change& change) {
    try {
        change();
    } catch (const Error& error) {
        throw place.error(error.what());
    }
}

std::string line_of(const Network& network, const Step& step) {
    nlohmann::ordered_json entry{{"name", step.name}, {"op", step.layer_kind}};
    for (const Index operand : step.operands) {
        entry["operands"].push_back(network[operand].name);
    }
    for (const auto& [key, value] : step.attributes) {
        const double* number = std::get_if<double>(&value);
        if (number == nullptr) {
            entry[key] = std::get<std::string>(value);
        } else if (*number == std::floor(*number) && std::abs(*number) < 1e15) {
            entry[key] = static_cast<Index>(*number);
        } else {
            entry[key] = *number;
        }
    }
    return entry.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace

bool is_graph(const JsonView& root) {
    return root.is_object() && root["format"].is_text() && root["format"].text() == graph_format;
}

Network read_graph(const JsonView& root) {
    if (!is_graph(root)) {
        throw root["format"].unexpected(graph_format);
    }
    refuse_newer_version(root["version"], graph_version, "graph");
    require_known_keys(root, {"format", "version", "steps", "outputs", "loss", "updates"});
    Network network;
    for (const JsonView& entry : root["steps"].items()) {
        const Step step = read_step(network, entry);
        at(entry, [&] { network.add(step); });
    }
    const auto members = [&](std::string_view key) {
        return root[key] ? root[key].members() : std::vector<std::pair<std::string_view, JsonView>>{};
    };
    for (const auto& output : members("outputs")) {
        const Index step = step_named(network, output.second.text(), output.second);
        at(output.second, [&] { network.add_output(std::string(output.first), step); });
    }
    for (const auto& [name, value] : members("updates")) {
        const Index state = step_named(network, std::string(name), value);
        const Index next = step_named(network, value.text(), value);
        at(value, [&] { network.add_update(state, next); });
    }
    if (const JsonView loss = root["loss"]) {
        network.set_loss(step_named(network, loss.text(), loss));
    }
    return network;
}

/// A step has one line, so that the file reads like a listing and differs by little when the network does.
std::string graph_text(const Network& network) {
    std::vector<std::string> lines;
    lines.reserve(network.steps().size());
    for (const Step& step : network.steps()) {
        lines.push_back(line_of(network, step));
    }
    Json outputs = Json::object();
    for (const auto& [name, step] : network.outputs()) {
        outputs[name] = network[step].name;
    }
    Json updates = Json::object();
    for (const auto& [state, next] : network.updates()) {
        updates[network[state].name] = network[next].name;
    }
    const std::optional<Index> loss = network.loss();
    return fmt::format(
        "{{\n  \"format\": \"{}\",\n  \"version\": {},\n  \"steps\": [\n    {}\n  ],\n  \"outputs\": {},\n"
        "  \"updates\": {},\n  \"loss\": {}\n}}\n",
        graph_format, graph_version, fmt::join(lines, ",\n    "), to_text(outputs), to_text(updates),
        to_text(loss ? Json(network[*loss].name) : Json()));
}

} // namespace vernier::network
