#include "engine/planner/planner.h"

#include "engine/backends/registry.h"
#include "engine/core/rounding.h"
#include "engine/core/units.h"
#include "engine/data/input_sizes.h"
#include "engine/models/open_model.h"
#include "engine/planner/adaptation.h"
#include "engine/runtime/plan.h"
#include "engine/runtime/transfer.h"

#include <fmt/core.h>

#include <algorithm>

namespace vernier {
namespace {

// The sizes here are fitted to measured peaks. tests/benchmarks/memory.py shows the prediction beside them.

/// The predicted peaks of a job, over all of its stages.
struct Footprint {
    Index process_bytes = 0; ///< Resident in the host's memory.
    Index device_bytes = 0;  ///< On its GPU, if that has memory of its own.
};

/// Code, libraries, stacks and the heap's slack. The code that is resident varies by a MiB with where it is mapped.
constexpr Index program_bytes = 24 * mebibyte;

/// Its JSON is parsed whole.
Index tokenizer_bytes(const InputSizes& inputs) {
    constexpr Index per_token = 370;
    return 2 * inputs.tokenizer_file + per_token * inputs.vocabulary;
}

/// The text in flight is also held as records and as tokens.
Index reading_bytes(const InputSizes& inputs) {
    return tokenizer_bytes(inputs) + 3 * inputs.in_flight + inputs.dataset * 3 / 2;
}

/// The rows are listed once, two steps' are copied out, and a quarter of the tokenizer's memory stays with the heap.
/// Tokens that grow in memory pin more of the heap.
Index bytes_left_from_reading(const InputSizes& inputs) {
    constexpr Index per_row = 4;
    constexpr Index per_step_token = 16;
    return inputs.dataset + (inputs.is_mapped ? mebibyte : 2 * inputs.in_flight) + per_row * inputs.rows +
           per_step_token * inputs.step_tokens + tokenizer_bytes(inputs) / 4;
}

/// Weights are loaded and saved a block at a time, which is held in a few types at once. Quantising it takes more.
Index transfer_bytes(const Graph& graph) {
    Index per_element = 9;
    Index largest = 0;
    for (const ValueId id : graph.sources(Role::Parameter)) {
        largest = std::max(largest, graph[id].type.shape.elements());
        per_element = is_block(graph[id].type.dtype) ? 17 : per_element;
    }
    return per_element * std::min(largest, block_elements);
}

/// The last huge page of an arena is resident whole.
Index with_huge_pages(Index arena_bytes) {
    return checked_sum(arena_bytes, std::min(arena_bytes / 50, 2 * mebibyte));
}

/// What the host holds for this many steps of a training plan: their nodes, kernels and probes.
Index bookkeeping_bytes(Index steps) {
    constexpr Index per_step = 11000;
    return per_step * steps;
}

/// A plan with no optimizer has no probes either.
Index bookkeeping_of(const Plan& plan) {
    constexpr Index per_step = 4500;
    const Index steps = std::ssize(plan.steps);
    return plan.first_optimizer_step() < steps ? bookkeeping_bytes(steps) : per_step * steps;
}

Index library_bytes(const Plan& plan) {
    Index most = 0;
    for (const Step& step : plan.steps) {
        most = std::max(most, step.kernel.library_bytes);
    }
    return most;
}

/// The plans share their memory, and take turns with it.
Footprint footprint_of(const std::vector<PlanPtr>& plans, const InputSizes& inputs) {
    Index in_arenas = 0;
    const PerArena<Index> arenas = Memory::arena_bytes(plans);
    for (const Arena arena : all_arenas) {
        in_arenas = checked_sum(in_arenas, arenas[arena]);
    }
    const DeviceSpec& device = plans.front()->device;
    const bool exchanges =
        std::ranges::any_of(plans.front()->graph.nodes(), [](const Node& node) { return node.op->is_collective(); });
    const DeviceSpec::Allowances& allowed = device.allowances;
    const Index on_device = device.gpu
                                ? checked_sum(in_arenas, allowed.on_gpu + (exchanges ? allowed.for_exchanges : 0))
                                : with_huge_pages(in_arenas);
    Index running =
        checked_sum(transfer_bytes(plans.front()->graph) + bytes_left_from_reading(inputs) + allowed.on_host,
                    device.has_own_memory() ? 0 : on_device);
    for (const PlanPtr& plan : plans) {
        running += bookkeeping_of(*plan);
    }
    running += library_bytes(*plans.front()) + (device.gpu ? 0 : bytes_left_by_search());
    return {program_bytes + inputs.libraries + inputs.arrays + std::max(running, reading_bytes(inputs)),
            device.has_own_memory() ? on_device : 0};
}

/// A sentence for each thing that a plan's policy asks of the optimizer, and that is allowed but cannot be what was
/// meant.
std::vector<std::string> review_optimizer_types(const Plan& plan) {
    const Graph& graph = plan.graph;
    std::vector<std::string> sentences;
    const auto lacks_range = [](const Value& value) {
        return value.meaning.kind == Meaning::Variance &&
               format_of(value.type.dtype).least_exponent > format_of(DType::F32).least_exponent;
    };
    if (const auto variance = std::ranges::find_if(graph.values(), lacks_range); variance != graph.values().end()) {
        sentences.push_back(fmt::format("{} is {}, in which the squares of small gradients underflow and make AdamW's "
                                        "updates far too large; use bf16 or fp32 for optimizer_state",
                                        variance->name, name_of(variance->type.dtype)));
    }
    const auto is_dithered = [&](const Update& update) {
        const Value& state = graph[update.state];
        return size_of(state.type.dtype) == 2 &&
               (state.role == Role::OptimizerState || (state.role == Role::Parameter && !plan.policy.masters));
    };
    const bool trains = plan.first_optimizer_step() < std::ssize(plan.steps);
    if (plan.policy.stochastic && trains && std::ranges::none_of(graph.updates(), is_dithered)) {
        sentences.emplace_back("stochastic rounding has no effect, because the optimizer works only on fp32 tensors");
    }
    return sentences;
}

/// A run holds the tokenizer's files until it saves them with its model, and fetching them starts the hub's client.
/// They may not be here yet, so their size comes from the vocabulary's, at the rate of the largest known.
Index bytes_for_saving(const Model& model) {
    constexpr Index per_token = 150;
    constexpr Index hub_client = 5 * mebibyte;
    const ModelFiles& files = model.files();
    return files.is_lone_config() || network_of(model) != nullptr
               ? 0
               : (files.gguf() != nullptr ? 2 : 1) * per_token * language_model(model).config().vocabulary_size +
                     (path_exists(files.name()) ? 0 : hub_client);
}

Index trained_elements(const Graph& graph) {
    Index count = 0;
    for (const TrainedParameter& each : trained_parameters(graph)) {
        count += graph[each.parameter].type.shape.elements();
    }
    return count;
}

std::set<std::string> names_in_panels(const Graph& graph) {
    std::set<std::string> names;
    for (const ValueId id : graph.sources(Role::Parameter)) {
        if (graph[id].type.panels) {
            names.insert(graph[id].name);
        }
    }
    return names;
}

} // namespace

Planner Planner::with_policy(const Policy& policy) const {
    Planner other = *this;
    other.config.tuning = policy == config.policy ? config.tuning : Tuning{};
    other.config.policy = policy;
    return other;
}

CompileOptions Planner::compile_options(bool trains) const {
    Policy policy = config.policy;
    // Without an optimizer, there are no masters to cast the low-precision copies from.
    policy.keeps_low_precision_copies =
        !trains || !config.recipe.updates ||
        config.tuning.keeps_low_precision_copies.value_or(policy.keeps_low_precision_copies);
    return {.alignment = config.alignment,
            .policy = std::move(policy),
            .sparsity = config.sparsity,
            .frozen = frozen_parameters(config, *workload_->model, trains || workload_->request.trains,
                                        workload_->objective->teacher()),
            .bytes_per_recomputed_node = workload_->target->spec().has_own_memory() ? 0 : bookkeeping_bytes(1),
            .checks_memory = config.checks_memory,
            .tuning = trains ? config.tuning.kernels : KernelTuning{},
            .fuses = config.fuses,
            .monitor = monitor_};
}

PlanSet Planner::compile(const std::vector<Purpose>& purposes, const Savings& savings) const {
    const Model& model = *workload_->model;
    const bool trains = std::ranges::count(purposes, Purpose::Train) > 0;
    CompileOptions how = compile_options(trains);
    how.loss_rows = savings.loss_rows;
    how.activation_bytes = savings.activation_bytes;
    for (const Model* each : config.may_prepack ? workload_->models() : std::vector<Model*>{}) {
        for (const ParameterSpec& spec : each->parameters()) {
            if (!trains || how.frozen.contains(each->scope + spec.name)) {
                how.constant.insert(each->scope + spec.name);
            }
        }
    }
    const Index size = savings.micro_batch.value_or(batch.usual_size());
    how.recomputes_twice = size <= batch.least_size(); // Smaller micro-batches are the cheaper saving.
    TrainingRecipe recipe = config.recipe;
    recipe.accumulate = batch.accumulates(size);

    std::vector<PlanPtr> plans;
    std::vector<BatchShape> shapes;
    for (const Purpose purpose : purposes) {
        const bool predicts = purpose == Purpose::Predict; // Logits are read by row, so they are never ragged.
        const BatchShape shape = shapes.emplace_back(predicts && batch.ragged ? BatchShape{batch.rows, batch.row_tokens}
                                                                              : batch.shape(size));
        how.training = purpose == Purpose::Train ? std::optional(recipe) : std::nullopt;
        plans.push_back(compile_as(
            [&] {
                return predicts ? model.predict(shape) : workload_->objective->build(purpose, shape, config.dropout);
            },
            how));
        how.constant = names_in_panels(plans.front()->graph); // They share their weights.
    }
    PlanSet set = gather(std::move(plans), std::move(shapes));
    set.report.lengths = set.report.shape.is_ragged() ? batch.ragged : std::nullopt;
    set.report.load = batch.load(size, trains ? batch.rank_rows : batch.rows);
    set.report.has_smaller_micro_batches = size < batch.usual_size();
    set.report.process_bytes += trains ? bytes_for_saving(model) : 0;
    return set;
}

PlanPtr Planner::compile_graph(const std::function<Graph()>& build) const {
    return compile_as(build, compile_options(false));
}

PlanPtr Planner::compile_as(const std::function<Graph()>& build, const CompileOptions& how) const {
    try {
        return vernier::compile(build(), *workload_->target, how);
    } catch (const PolicyError& error) {
        throw error.at("the policy");
    } catch (const Error& error) {
        monitor_->throw_if_stopped();
        throw error.at(workload_->model->config_path().string());
    }
}

PlanSet Planner::gather(std::vector<PlanPtr> plans, std::vector<BatchShape> shapes) const {
    const RunData& data = workload_->data;
    InputSizes inputs = data.sizes;
    inputs.step_tokens = std::min(batch.step_rows, data.rows.size()) *
                         (workload_->config.recorded.pack ? data.row_tokens : data.stats.longest_row);
    const Footprint footprint = footprint_of(plans, inputs);
    PlanReport report{.options = workload_->config.recorded,
                      .family = std::string(workload_->model->kind()),
                      .parameters = workload_->model->parameter_count(),
                      .trained_parameters = trained_elements(plans.front()->graph),
                      .usual_lr = workload_->config.schedule.usual_lr,
                      .plan = plans.front(),
                      .shape = shapes.front(),
                      .process_bytes = footprint.process_bytes,
                      .device_bytes = footprint.device_bytes,
                      .budget_bytes = workload_->config.device.memory()};
    return {std::move(plans), std::move(shapes), std::move(report)};
}

void Planner::check_policy(const Plan& plan, Monitor& monitor) const {
    // A rule for gradients is not idle for having no part in an evaluation.
    const bool ask_training = !plan.decisions.idle.empty() && plan.first_optimizer_step() == std::ssize(plan.steps) &&
                              !config.policy.names_blocks();
    Planner training = *this;
    training.config.freezing.dtype.reset();
    std::vector<std::string> sentences =
        ask_training ? training.compile({Purpose::Train}).report.plan->decisions.idle : plan.decisions.idle;
    if (network_of(*workload_->model) != nullptr && !workload_->config.recorded.policy.value) {
        sentences.clear(); // A preset has rules for parts that a network need not have.
    }
    std::ranges::move(review_optimizer_types(plan), std::back_inserter(sentences));
    for (const std::string& sentence : sentences) {
        monitor.warn("in the policy, " + sentence);
    }
    if (config.was_given_tuning && !config.tuning.kernels.empty() && plan.tuned_steps() == 0) {
        monitor.warn("--tuning names none of this plan's kernels: it is for training, at one size and policy. Set it "
                     "to auto, or tune again");
    }
}

} // namespace vernier
