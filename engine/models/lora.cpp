#include "engine/models/lora.h"

#include "engine/core/strings.h"
#include "engine/nn/decoder.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vernier {
namespace {

/// `advice` follows the complaint about a glob that matches no name.
std::set<std::string> matching(const std::set<std::string>& names, const std::vector<std::string>& globs,
                               std::string_view advice) {
    std::set<std::string> chosen;
    for (const std::string& glob : globs) {
        const auto matches = [&](const std::string& name) { return matches_within(glob, name); };
        if (std::ranges::none_of(names, matches)) {
            throw bad_input("'{}' matches {}", excerpt(glob), advice);
        }
        std::ranges::copy_if(names, std::inserter(chosen, chosen.end()), matches);
    }
    return chosen;
}

} // namespace

std::set<std::string> choose_linear_layers(const DecoderConfig& config, const std::vector<std::string>& globs) {
    std::set<std::string> layers;
    std::set<std::string> kinds;
    for (const ParameterSpec& spec : decoder_parameters(config)) {
        if (spec.is_linear) {
            layers.insert(spec.module());
            kinds.insert(last_component(spec.module()));
        }
    }
    if (globs.empty() || globs == std::vector<std::string>{"all-linear"}) {
        return layers;
    }
    // As in PEFT, either name chooses the experts' tensor that holds both.
    const bool has_experts =
        std::ranges::any_of(layers, [](const std::string& layer) { return layer.ends_with(".experts.gate_up_proj"); });
    std::vector<std::string> wanted;
    for (const std::string& glob : globs) {
        const bool names_half = has_experts && (glob == "gate_proj" || glob == "up_proj");
        if (names_half) {
            wanted.emplace_back("experts.gate_up_proj");
        }
        if (!names_half || kinds.contains(glob)) {
            wanted.push_back(glob);
        }
    }
    return matching(layers, wanted,
                    fmt::format("no linear layer that can have an adapter; they are {}", fmt::join(kinds, ", ")));
}

std::set<std::string> choose_modules(const DecoderConfig& config, const std::vector<std::string>& globs) {
    std::set<std::string> modules{std::string(DecoderConfig::head)}; // Even if it is tied.
    for (const ParameterSpec& spec : decoder_parameters(config)) {
        if (!spec.is_adapter && !spec.is_buffer && !spec.is_experts() &&
            (spec.name.ends_with(".weight") || spec.name.ends_with(".bias"))) {
            modules.insert(spec.module());
        }
    }
    return matching(
        modules, globs,
        fmt::format("no module; they have names like {} and {}", config.token_embedding, DecoderConfig::head));
}

std::set<std::string> freeze(const std::vector<ParameterSpec>& parameters, const std::vector<std::string>& globs) {
    const bool has_adapters = std::ranges::any_of(parameters, &ParameterSpec::is_adapter);
    std::set<std::string> names;
    std::ranges::transform(parameters, std::inserter(names, names.end()), &ParameterSpec::name);
    const std::set<std::string> chosen =
        matching(names, globs,
                 fmt::format("no weight; they have names like {}",
                             parameters.empty() ? "none" : parameters[parameters.size() > 1 ? 1 : 0].name));
    std::set<std::string> frozen;
    bool trains = false;
    for (const ParameterSpec& spec : parameters) {
        if (chosen.contains(spec.name) || (has_adapters && !spec.is_in_adapter())) {
            frozen.insert(spec.name);
        } else {
            trains = trains || !spec.is_buffer;
        }
    }
    if (!trains) {
        throw bad_input("nothing is left to train");
    }
    return frozen;
}

} // namespace vernier
