#include "engine/precision/resolver.h"

#include "engine/core/strings.h"
#include "engine/ops/registry.h"

#include <fmt/core.h>

namespace vernier {
namespace {

std::string_view parameter_kind(const Graph& graph, const Uses& uses, ValueId id) {
    if (uses.readers(id).empty()) {
        return {};
    }
    const Node& reader = graph[uses.readers(id).front()];
    if (reader.op->is_view()) {
        return parameter_kind(graph, uses, reader.outputs[0]);
    }
    const std::string_view kind = ops::kind_of(*reader.op);
    return kind == "matmul" && graph[id].type.shape.rank() == 1 ? "bias" : kind;
}

std::optional<DType> choice_for(const Choices& choices, Aspect aspect) {
    if (const auto found = choices.find(aspect); found != choices.end()) {
        return found->second;
    }
    if (aspect != Aspect::ActivationGradients) {
        return std::nullopt;
    }
    const std::optional<DType> forward = choice_for(choices, Aspect::Activations);
    return forward == DType::E4M3 ? DType::E5M2 : forward;
}

} // namespace

Resolver::Resolver(const Policy& policy, const Graph& forward, Frozen frozen)
    : policy_(&policy), frozen_(std::move(frozen)) {
    const Uses uses(forward);
    for (const ValueId id : forward.value_ids()) {
        const Value& value = forward[id];
        Site site{value.name, Aspect::Activations, {value.origin.module}};
        if (value.role == Role::Parameter) {
            site.aspect = Aspect::Parameters;
            site.place.kind = parameter_kind(forward, uses, id);
        } else if (value.producer) {
            const Node& node = forward[*value.producer];
            site.place.kind = ops::kind_of(*node.op);
            site = node.op->is_view() || node.op->selects_rows() ? forward_.at(forward[node.inputs[0]].name) : site;
        }
        forward_.emplace(value.name, std::move(site));
    }
}

Site Resolver::site_of(const Graph& graph, ValueId id) const {
    const Value& value = graph[id];
    const Meaning& meaning = value.meaning;
    const std::string& name = meaning.replaces.empty() ? value.name : meaning.replaces;
    if (const auto found = forward_.find(name); found != forward_.end()) {
        return found->second;
    }
    const auto owner = forward_.find(meaning.of);
    if (owner == forward_.end()) {
        const Aspect aspect = value.origin.phase == Phase::Backward ? Aspect::ActivationGradients : Aspect::Activations;
        return {name, aspect, {value.origin.module, value.producer ? ops::kind_of(*graph[*value.producer].op) : ""}};
    }
    const Site& of = owner->second;
    if (meaning.kind == Meaning::Gradient) {
        return {of.name + suffix::gradient,
                of.aspect == Aspect::Parameters ? Aspect::Gradients : Aspect::ActivationGradients, of.place};
    }
    return meaning.kind == Meaning::Packed ? Site{name, of.aspect, of.place, of.name}
                                           : Site{name, Aspect::OptimizerState, of.place};
}

Decision Resolver::decide(const Site& site) {
    Decision decision{site, choice_for(policy_->defaults, site.aspect).value_or(DType::F32), Decision::Source::Default,
                      "the default"};
    for (std::size_t i = 0; i < policy_->rules.size(); ++i) {
        const Rule& rule = policy_->rules[i];
        const std::optional<DType> dtype = choice_for(rule.choices, site.aspect);
        if (dtype && rule.matches(site.place)) {
            matched_rules_.insert(i);
            decision = {site, *dtype, Decision::Source::Rule, fmt::format("rules[{}] ({})", i, rule.conditions())};
            decision.rule = static_cast<Index>(i);
        }
    }
    const std::string& stored = site.stored_as.empty() ? site.name : site.stored_as;
    if (const auto frozen = frozen_.find(stored); frozen != frozen_.end()) {
        const std::optional<DType> dtype = frozen->second;
        decision.dtype = dtype.value_or(decision.dtype);
        decision.reason = dtype ? "frozen, so --frozen-dtype" : decision.reason + "; frozen";
    }
    const auto pin = policy_->pins.find(stored);
    if (pin != policy_->pins.end() && is_storage(site.aspect)) {
        matched_pins_.insert(pin->first);
        return {site, pin->second, Decision::Source::Pin, "pinned"};
    }
    return decision;
}

std::vector<std::string> Resolver::idle() const {
    std::vector<std::string> sentences;
    for (std::size_t i = 0; i < policy_->rules.size(); ++i) {
        if (!matched_rules_.contains(i)) {
            sentences.push_back(
                fmt::format("rules[{}] ({}) matches nothing", i, excerpt(policy_->rules[i].conditions())));
        }
    }
    for (const auto& [name, dtype] : policy_->pins) {
        if (!matched_pins_.contains(name)) {
            sentences.push_back(fmt::format("the pin of {} matches no stored tensor; `vernier plan --tensors` lists "
                                            "them, beside the products and copies, which take no pins",
                                            excerpt(name)));
        }
    }
    return sentences;
}

} // namespace vernier
