#include "engine/compile/compile.h"

#include "engine/compile/prepack.h"
#include "engine/compile/recompute.h"
#include "engine/compile/slots.h"
#include "engine/compile/streams.h"
#include "engine/compile/validate.h"
#include "engine/core/error.h"
#include "engine/graph/rewriter.h"
#include "engine/graph/verifier.h"
#include "engine/ops/registry.h"
#include "engine/passes/distribute.h"
#include "engine/passes/fuse.h"
#include "engine/passes/fuse_late.h"
#include "engine/passes/fuse_maps.h"
#include "engine/passes/precision.h"
#include "engine/passes/schedule.h"
#include "engine/passes/simplify.h"

#include <algorithm>
#include <bit>

namespace vernier {
namespace {

void heed(const CompileOptions& options) {
    if (options.monitor != nullptr) {
        options.monitor->throw_if_stopped();
    }
}

Graph verified(Graph graph, std::string_view pass, const CompileOptions& options) {
    heed(options);
    verify(graph, pass);
    return graph;
}

Graph with_chunks_of(const Graph& graph, Index rows) {
    Rewriter rewriter(graph);
    for (Node node : graph.nodes()) {
        if (OpPtr chunked = node.op->in_chunks_of(rows)) {
            node.op = std::move(chunked);
        }
        rewriter.copy(node);
    }
    return rewriter.finish();
}

Graph with_maps_fused(Graph graph, const CompileOptions& options) {
    return options.fuses && has_maps(graph) ? verified(simplify(fuse_maps(graph)), "elementwise fusion", options)
                                            : std::move(graph);
}

TypedGraph run_passes(Graph graph, const Target& target, const CompileOptions& options) {
    const Supports supports = [&](const Op& op, const Signature& types) {
        return (options.fuses || !op.is_fused()) && std::holds_alternative<KernelChoice>(target.select(op, types));
    };
    verify(graph, "building");
    const Policy policy = options.policy.value_or(Policy{});
    Resolver resolver(policy, graph, options.frozen);
    graph = with_maps_fused(std::move(graph), options);
    if (options.training) {
        graph = verified(add_backward(std::move(graph), options.training->accumulate, policy.loss_scaling.has_value(),
                                      options.sparsity, options.frozen),
                         "autodiff", options);
        graph = verified(add_optimizer(std::move(graph), *options.training, resolver), "the optimizer", options);
    }
    if (options.sparsity.gemm) {
        graph = verified(use_sparse_products(graph, options.sparsity), "sparse products", options);
    }
    graph = verified(simplify(graph), "simplification", options);
    graph = with_maps_fused(std::move(graph), options);
    graph = verified(fuse(std::move(graph), supports), "fusion", options);
    graph = verified(decompose(graph, supports), "decomposition", options);
    if (options.loss_rows) {
        graph = with_chunks_of(graph, *options.loss_rows);
    }

    TypedGraph typed = options.policy ? assign_precision(graph, resolver) : TypedGraph{std::move(graph)};
    verify(typed.graph, "precision");
    const IsTuned is_tuned = [&](const Op& op, const Signature& types) {
        return names_in_any_layout(options.tuning, op, types);
    };
    typed.graph = verified(fuse_late(std::move(typed.graph), supports, is_tuned), "late fusion", options);
    typed.graph = verified(schedule(typed.graph), "scheduling", options);
    if (options.training) {
        typed.graph = verified(recompute(typed.graph, cheap_recomputation(typed.graph)), "recomputation", options);
    }
    if (options.training && options.training->sharding.ranks > 1) {
        typed.graph = verified(distribute(typed.graph, options.training->sharding), "distribution", options);
    }
    prepack(typed.graph, target, options.constant);
    return typed;
}

Step plan_step(const Graph& graph, const Node& node, const Target& target, const KernelTuning& tuning) {
    const Op& op = *node.op;
    ensure(std::ranges::count(ops::registry(), op.name(), &ops::RegisteredOp::name) == 1, "every op is registered");
    if (op.is_view()) {
        return {.kernel = {"view", "the same memory under another shape"}};
    }
    const Signature types = graph.signature(node);
    const auto tuned = tuning.empty() ? tuning.end() : tuning.find(form_of(op, types));
    Selection selection = select_tuned(target, op, types, tuned == tuning.end() ? Settings{} : tuned->second);
    if (const auto* refusal = std::get_if<Unsupported>(&selection)) {
        throw unmet("{} cannot run {}{}: {}", target.spec().name, graph[node.outputs[0]].name,
                    tuned == tuning.end() ? "" : " as --tuning says", refusal->reason);
    }
    return {.kernel = std::get<KernelChoice>(std::move(selection)), .cost = {op.flops(types), op.bytes(types)}};
}

/// All of a plan but its policy and decisions, for a graph that is scheduled.
Plan lay_out(Graph graph, const Target& target, const CompileOptions& options) {
    constexpr Index least_canary = 64;
    Plan plan{.device = target.spec(),
              .alignment = options.alignment,
              .canary_bytes = options.checks_memory ? std::max(options.alignment, least_canary) : 0,
              .loss_rows = options.loss_rows,
              .graph = std::move(graph)};
    for (const Node& node : plan.graph.nodes()) {
        plan.steps.push_back(plan_step(plan.graph, node, target, options.tuning));
    }
    for (const ValueId id : plan.graph.sources(Role::Input)) {
        if (const Shape& shape = plan.graph[id].type.shape; shape.is_ragged()) {
            plan.capacity.*shape.count() = shape.capacity();
        }
    }
    heed(options);
    assign_slots(plan, options.reuses_memory);
    if (const std::optional<Gpu>& gpu = target.spec().gpu) {
        assign_streams(plan, *gpu);
    } else {
        gather_sweeps(plan);
    }
    pack_arenas(plan);
    add_waits(plan);
    return plan;
}

/// The choice rests on an estimate, so each attempt aims lower by what the one before it missed by.
Plan recomputed_to_fit(const Plan& plain, Index bytes, const Target& target, const CompileOptions& options) {
    constexpr Index most_attempts = 6;
    Index aim = bytes;
    for (Index attempt = 1;; ++attempt) {
        const Recomputation chosen = choose_recomputation(plain, aim, options.bytes_per_recomputed_node);
        Plan plan = lay_out(verified(recompute(plain.graph, chosen), "recomputation", options), target, options);
        const Index recomputed = std::ssize(plan.steps) - std::ssize(plain.steps);
        const Index excess =
            plan.arenas[Arena::Activations].bytes + recomputed * options.bytes_per_recomputed_node - bytes;
        if (excess <= 0 || chosen.live_bytes > aim) {
            return plan;
        }
        aim = attempt < most_attempts ? chosen.live_bytes - attempt * excess : 0;
    }
}

/// First each layer is repeated from its own input. Then some of those inputs are made again from earlier ones.
Plan recomputed_twice(const Plan& plain, Index bytes, const Target& target, const CompileOptions& options) {
    const Recomputation by_layer = choose_recomputation(plain, 0, options.bytes_per_recomputed_node, true);
    const Plan once = lay_out(verified(recompute(plain.graph, by_layer), "recomputation", options), target, options);
    const Index repeats = std::ssize(once.steps) - std::ssize(plain.steps);
    return recomputed_to_fit(once, bytes - repeats * options.bytes_per_recomputed_node, target, options);
}

Decisions for_recomputed_too(Decisions decisions, const Graph& graph) {
    for (const Value& value : graph.values()) {
        if (value.origin.recomputed && decisions.by_value.contains(value.meaning.of)) {
            decisions.by_value.emplace(value.name, decisions.by_value.at(value.meaning.of));
        }
    }
    return decisions;
}

} // namespace

PlanPtr compile(Graph graph, const Target& target, const CompileOptions& options) {
    if (!std::has_single_bit(static_cast<std::uint64_t>(options.alignment)) || options.alignment < target.alignment()) {
        throw bad_input("an alignment of {} is not a power of two of at least {}", options.alignment,
                        target.alignment());
    }
    TypedGraph typed = run_passes(std::move(graph), target, options);
    auto plan = std::make_shared<Plan>(lay_out(std::move(typed.graph), target, options));
    const std::optional<Index>& limit = options.activation_bytes;
    if (options.training && limit && plan->arenas[Arena::Activations].bytes > *limit) {
        const Plan plain = std::move(*plan);
        *plan = recomputed_to_fit(plain, *limit, target, options);
        if (options.recomputes_twice && plan->arenas[Arena::Activations].bytes > *limit) {
            Plan other = recomputed_twice(plain, *limit, target, options);
            if (other.arenas[Arena::Activations].bytes < plan->arenas[Arena::Activations].bytes) {
                *plan = std::move(other);
            }
        }
        plan->recomputes_to_fit = plan->steps.size() > plain.steps.size();
    }
    plan->decisions = for_recomputed_too(std::move(typed.decisions), plan->graph);
    plan->policy = options.policy.value_or(Policy{});
    if (const std::optional<std::string> fault = find_plan_fault(*plan)) {
        internal_fault(fmt::format("the plan is invalid: {}", *fault));
    }
    return plan;
}

} // namespace vernier
