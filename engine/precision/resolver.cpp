#include "engine/precision/resolver.h"

#include "engine/core/quantization.h"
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

/// Returns false, and leaves the decision as it is, for a block format that the parameter cannot have.
bool take(Decision& decision, DType wanted, const FrozenParameter& frozen, std::string reason) {
    const std::optional<DType> dtype = fitting_format(wanted, frozen.row_length);
    if (!dtype || (is_block(wanted) && frozen.row_length == 0)) {
        return false;
    }
    if (*dtype != wanted) {
        reason += fmt::format(" says {}, but its blocks do not fit rows of {}", name_of(wanted), frozen.row_length);
    }
    decision.dtype = *dtype;
    decision.reason = std::move(reason);
    return true;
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

Decision Resolver::by_rules(const Site& site, const FrozenParameter& frozen) {
    Decision decision{site, DType::F32, Decision::Source::Default, "the default"};
    const DType usual = choice_for(policy_->defaults, site.aspect).value_or(DType::F32);
    const bool takes_usual = take(decision, usual, frozen, "the default");
    matched_default_blocks_ = matched_default_blocks_ || (takes_usual && is_block(usual));
    if (frozen.in_file && !is_block(usual)) {
        take(decision, *frozen.in_file, frozen, "as in the model's file");
    }
    for (std::size_t i = 0; i < policy_->rules.size(); ++i) {
        const Rule& rule = policy_->rules[i];
        const std::optional<DType> dtype = choice_for(rule.choices, site.aspect);
        if (dtype && rule.matches(site.place) &&
            take(decision, *dtype, frozen, fmt::format("rules[{}] ({})", i, rule.conditions()))) {
            matched_rules_.insert(i);
            decision.source = Decision::Source::Rule;
            decision.rule = static_cast<Index>(i);
        }
    }
    return decision;
}

Decision Resolver::decide(const Site& site) {
    const std::string& stored = site.stored_as.empty() ? site.name : site.stored_as;
    const auto found = frozen_.find(stored);
    const FrozenParameter frozen = found != frozen_.end() ? found->second : FrozenParameter{};
    Decision decision = by_rules(site, frozen);
    if (found != frozen_.end() &&
        !(frozen.dtype && take(decision, *frozen.dtype, frozen, "frozen, so --frozen-dtype"))) {
        decision.reason += frozen.dtype ? "; frozen, but it cannot be in blocks" : "; frozen";
    }
    const auto pin = policy_->pins.find(stored);
    if (pin != policy_->pins.end() && is_storage(site.aspect)) {
        if (!take(decision, pin->second, frozen, "pinned")) {
            throw PolicyError(
                "pins: {} cannot be {}: blocks are for a language model's frozen, dense matrices, as with "
                "--lora, whose rows are multiples of 32",
                stored, name_of(pin->second));
        }
        matched_pins_.insert(pin->first);
        decision.source = Decision::Source::Pin;
    }
    return decision;
}

std::vector<std::string> Resolver::idle() const {
    std::vector<std::string> sentences;
    if (const std::optional<DType> usual = choice_for(policy_->defaults, Aspect::Parameters);
        usual && is_block(*usual) && !matched_default_blocks_) {
        sentences.push_back(
            fmt::format("no parameter is {}, since none is a frozen matrix that blocks fit", name_of(*usual)));
    }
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
