#include "engine/nn/network/printing.h"

#include "engine/nn/network/layer_kind.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vernier::network {
namespace {

std::string type_of(const Form& form) {
    return fmt::format("[{}]{}", form.text(), form.classes > 0 ? fmt::format(" below {}", form.classes) : "");
}

/// An input's and a weight's declared shape says no more than the one that was inferred.
std::string call_of(const Network& network, const Step& step) {
    std::vector<std::string> arguments;
    arguments.reserve(step.operands.size() + step.attributes.size());
    for (const Index operand : step.operands) {
        arguments.push_back(network[operand].name);
    }
    for (const auto& [key, value] : step.attributes) {
        if (key != "shape" && key != "classes") {
            const double* number = std::get_if<double>(&value);
            arguments.push_back(number != nullptr ? fmt::format("{}={:g}", key, *number)
                                                  : fmt::format("{}=\"{}\"", key, std::get<std::string>(value)));
        }
    }
    return fmt::format("{}({})", step.layer_kind, fmt::join(arguments, ", "));
}

/// What the network declares of a step.
std::vector<std::string> roles_of(const Network& network, Index step) {
    std::vector<std::string> roles;
    for (const auto& [name, output] : network.outputs()) {
        if (output == step) {
            roles.push_back("the output " + name);
        }
    }
    for (const auto& [state, next] : network.updates()) {
        if (next == step) {
            roles.push_back("the next " + network[state].name);
        }
    }
    if (network.loss() == step) {
        roles.emplace_back("the loss");
    }
    return roles;
}

/// Names, labels and sizes hold nothing that DOT would read as other than text.
std::string node_of(const ShapedNetwork& shaped, Index i) {
    const Step& step = shaped.network[i];
    const bool is_source = is_weight(step) || step.layer_kind == "input";
    std::vector<std::string> lines = roles_of(shaped.network, i);
    const bool has_role = !lines.empty();
    lines.insert(lines.begin(), {is_source ? step.name : step.layer_kind, type_of(shaped.forms[i])});
    return fmt::format("n{} [label=\"{}\"{}{}];", i, fmt::join(lines, "\\n"), is_source ? ", shape=ellipse" : "",
                       has_role ? ", peripheries=2" : "");
}

} // namespace

std::string to_text(const ShapedNetwork& shaped) {
    std::string text;
    for (Index i = 0; i < std::ssize(shaped.forms); ++i) {
        const Step& step = shaped.network[i];
        const std::vector<std::string> roles = roles_of(shaped.network, i);
        text += fmt::format("{} {} = {}{}{}\n", step.name, type_of(shaped.forms[i]), call_of(shaped.network, step),
                            roles.empty() ? "" : "  # ", fmt::join(roles, ", "));
    }
    return text;
}

std::string to_dot(const ShapedNetwork& shaped) {
    std::map<std::string, std::vector<std::string>> modules;
    std::string edges;
    for (Index i = 0; i < std::ssize(shaped.forms); ++i) {
        const std::string module = shaped.network[i].module();
        modules[module.substr(0, module.find('.'))].push_back(node_of(shaped, i));
        for (const Index operand : shaped.network[i].operands) {
            edges += fmt::format("  n{} -> n{};\n", operand, i);
        }
    }
    std::string text = "digraph network {\n  node [shape=box];\n";
    for (const auto& [module, nodes] : modules) {
        text += module.empty() ? fmt::format("  {}\n", fmt::join(nodes, "\n  "))
                               : fmt::format("  subgraph \"cluster_{0}\" {{\n    label=\"{0}\";\n    {1}\n  }}\n",
                                             module, fmt::join(nodes, "\n    "));
    }
    return text + edges + "}\n";
}

} // namespace vernier::network
