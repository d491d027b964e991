#include "engine/passes/precision.h"

#include "engine/core/error.h"
#include "engine/core/rounding.h"
#include "engine/core/strings.h"
#include "engine/graph/purpose.h"
#include "engine/ops/cast.h"
#include "engine/ops/registry.h"

#include <algorithm>
#include <tuple>

namespace vernier {
namespace {

using Source = Decision::Source;

/// The narrowest input type that rounds neither `input`'s numbers nor `pinned`'s.
DType widened_for(DType input, DType pinned) {
    if (is_scaled(pinned) || is_block(pinned) || holds(input, pinned)) {
        return input;
    }
    return is_scaled(input) || holds(pinned, input) ? pinned : DType::TF32;
}

class Retyper {
public:
    Retyper(const Graph& old, Resolver& resolver) : old_(&old), resolver_(&resolver), new_ids_(old.values().size()) {
        for (const auto& [state, next] : old.running_statistics()) {
            statistics_.insert({state, next});
        }
        for (const auto& [state, next] : old.updates()) {
            if (old[state].role == Role::Cache && is_needed_in_fp32(next)) {
                wide_caches_.insert(state);
            }
        }
        for (const ValueId id : old.value_ids()) {
            if (!old[id].producer) {
                add_source(id);
            }
        }
        for (const Node& node : old.nodes()) {
            add_node(node);
        }
        for (const Output& output : old.outputs()) {
            graph_.add_output(output.name, new_id(output.value));
        }
        for (const Update& update : old.updates()) {
            graph_.add_update(new_id(update.state), new_id(update.next));
        }
        decisions_.idle = resolver.idle();
    }

    [[nodiscard]] TypedGraph finish() { return {std::move(graph_), std::move(decisions_)}; }

private:
    [[nodiscard]] ValueId new_id(ValueId old) const { return new_ids_[index_of(old)]; }

    /// Keeps the first decision for each site, and returns its index.
    Index record(Decision decision) {
        const auto [entry, is_new] =
            sites_.try_emplace({decision.site.name, decision.site.aspect}, std::ssize(decisions_.all));
        if (is_new) {
            decisions_.all.push_back(std::move(decision));
        }
        return entry->second;
    }

    /// For a tensor that this pass adds, or whose type it settles.
    void record_fixed(const Value& value, Site site, std::string reason) {
        decisions_.by_value[value.name] =
            record({std::move(site), value.type.dtype, Source::Fixed, std::move(reason), value.type.shape});
    }

    [[nodiscard]] std::string_view why_fixed(ValueId id) const {
        const Value& value = (*old_)[id];
        if (value.role == Role::Master) {
            return "a master weight is fp32";
        }
        if (value.type.shape.rank() == 0) {
            return "a scalar is fp32";
        }
        if (value.meaning.kind == Meaning::Data) {
            return "data arrives in fp32";
        }
        if (statistics_.contains(id)) {
            return "a running statistic is fp32";
        }
        return wide_caches_.contains(id) || is_needed_in_fp32(id) ? "its op needs it in fp32" : "";
    }

    [[nodiscard]] bool is_needed_in_fp32(ValueId id) const {
        const std::optional<NodeId> producer = (*old_)[id].producer;
        if (!producer || resolver_->site_of(*old_, id).aspect == Aspect::Gradients) {
            return false;
        }
        const Node& node = (*old_)[*producer];
        return node.op->needs_fp32(std::ranges::find(node.outputs, id) - node.outputs.begin());
    }

    /// The type that the policy asks for.
    DType decide(ValueId id) {
        const Value& value = (*old_)[id];
        const Site site = resolver_->site_of(*old_, id);
        const std::string_view fixed = is_float(value.type.dtype) ? why_fixed(id) : "integers are never touched";
        Decision decision{site, value.type.dtype, Source::Fixed, std::string(fixed)};
        if (fixed.empty()) {
            decision = resolver_->decide(site);
        } else if (resolver_->policy().pins.contains(site.name) && resolver_->decide(site).dtype != value.type.dtype) {
            throw PolicyError("pins: {} cannot be pinned: {}", site.name, fixed);
        }
        const DType dtype = decision.dtype;
        if (is_cast_on_read(value) && dtype != DType::F32) {
            decision.reason += "; what is kept is its fp32 master";
        }
        decision.shape = value.type.shape;
        if (is_float(dtype)) {
            decisions_.by_value[value.name] = record(std::move(decision));
        }
        return dtype;
    }

    [[nodiscard]] bool is_cast_on_read(const Value& value) const {
        return value.role == Role::Parameter && resolver_->policy().masters &&
               !resolver_->policy().keeps_low_precision_copies && !resolver_->is_frozen(value.name);
    }

    /// For a value that a node writes in fp8.
    void require_updatable(const Value& value, DType fp8) const {
        const std::string& name = value.meaning.replaces;
        if (value.role == Role::Parameter && !resolver_->policy().masters) {
            throw PolicyError("masters: {} is {}, which would round every update away, so it needs an fp32 master",
                              name, name_of(fp8));
        }
        if (value.role == Role::OptimizerState && resolver_->policy().stochastic) {
            throw PolicyError("rounding: {} is {}, and only bf16 and fp16 can be rounded stochastically", name,
                              name_of(fp8));
        }
    }

    /// The type that the value is kept in.
    DType stored_type(ValueId id) {
        const DType dtype = decide(id);
        const Value& value = (*old_)[id];
        if (is_scaled(dtype) && value.producer) {
            require_updatable(value, dtype);
        }
        return is_cast_on_read(value) ? DType::F32 : dtype;
    }

    void add_source(ValueId id) {
        const Value& value = (*old_)[id];
        new_ids_[index_of(id)] =
            graph_.add_source(value.name, {stored_type(id), value.type.shape}, value.role, value.origin, value.meaning);
    }

    ValueId add_cast(ValueId id, DType dtype, const Origin& origin) {
        return graph_[graph_.add_node(std::make_shared<ops::Cast>(), {id}, origin, {dtype}, {})].outputs[0];
    }

    /// A copy in another type for a node to read. An activation's copy serves the backward pass too, so the original
    /// need not be kept. A parameter is there anyway, so its copy is made again and not kept.
    ValueId copy_as(ValueId id, DType dtype, const Site& site, const Origin& reader, std::string_view reason) {
        if (graph_[id].type.dtype == dtype) {
            return id;
        }
        const Phase phase = site.aspect == Aspect::Parameters ? reader.phase : Phase::Forward;
        const auto [copy, is_new] = copies_.try_emplace({id, dtype, phase});
        if (is_new) {
            copy->second = add_cast(id, dtype, reader);
            graph_.label(copy->second, fmt::format("{}:{}", site.name, name_of(dtype)), Role::Activation);
            record_fixed(graph_[copy->second], {graph_[copy->second].name, site.aspect, site.place},
                         std::string(reason));
        }
        return copy->second;
    }

    ValueId operand(const Node& node, Index input, const Arithmetic& arithmetic) {
        const ValueId old = node.inputs[input];
        ValueId id = new_id(old);
        const Decision* found = decisions_.of((*old_)[old].name);
        if (found == nullptr) {
            return id;
        }
        const Decision decision = *found; // A copy, because a cast adds to the decisions.
        if (is_cast_on_read((*old_)[old]) && node.origin.phase != Phase::Optimizer) {
            id = copy_as(id, decision.dtype, decision.site, node.origin, "cast from the master as it is read");
        }
        const std::vector<Index> multiplied = node.op->product_operands();
        if (is_scaled(arithmetic.input) && !is_scaled(graph_[id].type.dtype) &&
            std::ranges::count(multiplied, input) > 0) {
            const DType fp8 = decision.site.aspect == Aspect::ActivationGradients ? DType::E5M2 : DType::E4M3;
            id = copy_as(id, fp8, decision.site, node.origin, "the input of an fp8 product");
        }
        return id;
    }

    Arithmetic arithmetic_of(const Node& node) {
        if (node.op->product_operands().empty()) {
            return {};
        }
        const Place place{node.origin.module, ops::kind_of(*node.op)};
        const std::string name = fmt::format("{}:{} ({})", place.module, place.kind, name_of(node.origin.phase));
        Decision input = resolver_->decide({name, Aspect::MatmulInput, place});
        Decision sums = resolver_->decide({name, Aspect::Accumulation, place});
        const auto overrule = [](Decision& decision, DType dtype, std::string_view because) {
            if (decision.dtype != dtype) {
                decision.reason += fmt::format(" says {}, but {}", decision.type_name(), because);
                decision.dtype = dtype;
            }
        };
        const Arithmetic nearest = node.op->nearest_arithmetic({input.dtype, sums.dtype});
        overrule(input, nearest.input, fmt::format("{} has no such input", place.kind));
        overrule(sums, nearest.accumulation, fmt::format("{} has no such sums", place.kind));
        for (const Index i : node.op->product_operands()) {
            const Decision& read = *decisions_.of((*old_)[node.inputs[i]].name);
            if (is_block(read.dtype) && is_scaled(input.dtype)) {
                overrule(input, DType::BF16, read.site.name + " is in blocks");
            } else if (read.source == Source::Pin) {
                overrule(input, widened_for(input.dtype, read.dtype), read.site.name + " is pinned");
            }
        }
        const Arithmetic arithmetic{input.dtype, sums.dtype, resolver_->policy().exact_block_products};
        // The two products of a backward pass share an entry, which shows the wider.
        if (Decision& entry = decisions_.all[record(input)]; !holds(entry.dtype, input.dtype)) {
            entry = input;
        }
        record(sums);
        return arithmetic;
    }

    /// Each output lies in the memory of its input, and so has that one's type.
    void add_in_place(const Node& node) {
        std::vector<ValueId> inputs(node.inputs.size());
        std::vector<DType> dtypes(inputs.size());
        for (Index i = 0; i < std::ssize(inputs); ++i) {
            inputs[i] = operand(node, i, {});
            dtypes[i] = graph_[inputs[i]].type.dtype;
        }
        const std::vector<ValueId> outputs = graph_[graph_.add_node(node.op, inputs, node.origin, dtypes, {})].outputs;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const auto same = decisions_.by_value.find((*old_)[node.inputs[i]].name);
            if (same != decisions_.by_value.end()) {
                decisions_.by_value.emplace((*old_)[node.outputs[i]].name, same->second);
            }
            adopt(node.outputs[i], outputs[i]);
        }
    }

    void add_node(const Node& node) {
        if (node.op->is_view() || node.op->is_collective()) {
            add_in_place(node);
            return;
        }
        const Arithmetic arithmetic = arithmetic_of(node);
        std::vector<ValueId> inputs(node.inputs.size());
        for (Index i = 0; i < std::ssize(inputs); ++i) {
            inputs[i] = operand(node, i, arithmetic);
        }
        std::vector<DType> stored(node.outputs.size());
        std::ranges::transform(node.outputs, stored.begin(), [&](ValueId id) { return stored_type(id); });
        std::vector<DType> written = stored;
        std::ranges::replace_if(written, is_scaled, DType::F32);

        const std::vector<ValueId> outputs =
            graph_[graph_.add_node(node.op, inputs, node.origin, written, arithmetic)].outputs;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            adopt(node.outputs[i],
                  written[i] == stored[i] ? outputs[i] : scaled(node.outputs[i], outputs[i], stored[i]));
        }
    }

    /// An fp8 tensor is written in fp32 and then cast, when its largest value is known.
    ValueId scaled(ValueId old, ValueId wide, DType fp8) {
        Site site = resolver_->site_of(*old_, old);
        site.name += ":fp32";
        graph_.label(wide, site.name, Role::Activation);
        record_fixed(graph_[wide], site, "held until its fp8 scale is known");
        return add_cast(wide, fp8, (*old_)[old].origin);
    }

    void adopt(ValueId old, ValueId id) {
        graph_.label(id, (*old_)[old].name, (*old_)[old].role, (*old_)[old].meaning);
        new_ids_[index_of(old)] = id;
    }

    const Graph* old_;
    Resolver* resolver_;
    Graph graph_;
    Decisions decisions_;
    std::vector<ValueId> new_ids_;
    std::set<ValueId> statistics_; ///< The running ones, before and after their updates.
    std::set<ValueId> wide_caches_;
    std::map<std::pair<std::string, Aspect>, Index> sites_;
    std::map<std::tuple<ValueId, DType, Phase>, ValueId> copies_;
};

} // namespace

TypedGraph assign_precision(const Graph& graph, Resolver& resolver) {
    return Retyper(graph, resolver).finish();
}

} // namespace vernier
