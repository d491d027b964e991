#include "engine/nn/network/network.h"

#include "engine/core/strings.h"
#include "engine/graph/purpose.h"
#include "engine/nn/network/layer_kind.h"
#include "engine/passes/training.h"

#include <algorithm>
#include <cmath>

namespace vernier::network {
namespace {

void require_name(const std::string& name, bool may_have_dots) {
    constexpr Index longest = 200;
    const auto is_allowed = [&](unsigned char c) {
        return (c < 0x80 && std::isalnum(c) != 0) || c == '_' || (c == '.' && may_have_dots);
    };
    if (name.empty() || std::ssize(name) > longest || !std::ranges::all_of(name, is_allowed) ||
        ("." + name + ".").find("..") != std::string::npos) {
        throw bad_input("'{}' is no name: a name has up to {} letters, digits and underscores{}", excerpt(name),
                        longest, may_have_dots ? ", with single dots between its parts" : "");
    }
}

/// A plan holds a weight under its own name, beside the tensors that the engine adds.
bool is_reserved(const std::string& name) {
    using namespace port;
    constexpr std::array whole{loss,   loss_weight, learning_rate, loss_limit,     norm_limit,    loss_scale,
                               step,   grad_norm,   rounding_key,  gradient_scale, ids,           targets,
                               logits, random_key,  present,       positions,      "finite_steps"};
    constexpr std::array starts{data, result, counting};
    constexpr std::array ends{suffix::gradient, suffix::gradient_sum, suffix::master, suffix::mask, suffix::packed};
    return std::ranges::count(whole, name) > 0 ||
           std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); }) ||
           std::ranges::any_of(ends, [&](const char* end) { return name.ends_with(end); });
}

void check_attribute(const Step& step, const Attribute& attribute) {
    const auto found = step.attributes.find(attribute.key);
    const bool is_text = attribute.kind == Attribute::Kind::Text;
    if (found == step.attributes.end() || std::holds_alternative<std::string>(found->second) != is_text) {
        throw bad_input("it needs {} as its {}", is_text ? "a text" : "a number", attribute.key);
    }
    if (is_text) {
        return;
    }
    const double value = std::get<double>(found->second);
    const bool is_whole = attribute.kind == Attribute::Kind::Whole;
    if (std::isnan(value) || value < attribute.least || value > attribute.most ||
        (is_whole && value != std::floor(value))) {
        throw bad_input("its {} is {}, and must be a {}number from {} to {}", attribute.key, value,
                        is_whole ? "whole " : "", attribute.least, attribute.most);
    }
}

void check_use(const Step& step, const LayerKind& layer_kind) {
    const auto [kinds, least, most] = layer_kind.operands;
    if (const Index count = std::ssize(step.operands); count < least || count > most) {
        throw bad_input("it has {} operands, and takes {}{}", count, least,
                        least == most ? "" : fmt::format(" to {}", most));
    }
    for (const Attribute& attribute : layer_kind.attributes) {
        check_attribute(step, attribute);
    }
    for (const auto& [key, value] : step.attributes) {
        if (std::ranges::count(layer_kind.attributes, key, &Attribute::key) == 0) {
            throw bad_input("it has no attribute '{}'", excerpt(key));
        }
    }
}

} // namespace

std::string Step::module() const {
    const std::size_t dot = name.rfind('.');
    return dot == std::string::npos ? "" : name.substr(0, dot);
}

void Network::check_name(const Step& step) const {
    require_name(step.name, step.layer_kind != "input");
    if (places_.contains(step.name)) {
        throw bad_input("two tensors are named {}; give each block a name of its own", step.name);
    }
    if (is_weight(step) && is_reserved(step.name)) {
        throw bad_input("a weight cannot be named {}, which plans use for something else", step.name);
    }
    // An optimizer's state is named as if its weight were a module.
    const auto inside = places_.lower_bound(step.name + ".");
    const std::optional<Index> outside = find(step.module());
    if ((is_weight(step) && inside != places_.end() && inside->first.starts_with(step.name + ".")) ||
        (outside && is_weight(steps_[*outside]))) {
        throw bad_input("{} names both a weight and a module", outside ? step.module() : step.name);
    }
}

Index Network::add(Step step) {
    check_name(step);
    if (std::ssize(steps_) == most_steps) {
        throw bad_input("a network has at most {} steps", most_steps);
    }
    try {
        check_use(step, find_layer_kind(step.layer_kind));
    } catch (const Error& error) {
        throw error.at(step.name);
    }
    places_.emplace(step.name, std::ssize(steps_));
    steps_.push_back(std::move(step));
    return std::ssize(steps_) - 1;
}

void Network::add_output(const std::string& name, Index step) {
    require_name(name, true);
    if (!outputs_.emplace(name, step).second) {
        throw bad_input("two outputs are named {}", name);
    }
}

void Network::set_loss(Index step) {
    if (loss_) {
        throw bad_input("the network has a loss already, {}; add the two up", steps_[*loss_].name);
    }
    loss_ = step;
}

void Network::add_update(Index state, Index next) {
    if (steps_[state].layer_kind != "state") {
        throw bad_input("{} is no state, so it cannot be updated", steps_[state].title());
    }
    if (!updates_.emplace(state, next).second) {
        throw bad_input("{} is updated twice", steps_[state].name);
    }
}

std::optional<Index> Network::find(const std::string& name) const {
    const auto found = places_.find(name);
    return found == places_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace vernier::network
