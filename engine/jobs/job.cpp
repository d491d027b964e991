#include "engine/jobs/job.h"

#include "engine/compile/compile.h"
#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "engine/formats/card_file.h"
#include "engine/formats/digest.h"
#include "engine/formats/policy_file.h"
#include "engine/formats/run_layout.h"
#include "engine/jobs/adaptation.h"
#include "engine/jobs/checks/trusted_device.h"
#include "engine/jobs/data/example_data.h"
#include "engine/jobs/device_cache.h"
#include "engine/jobs/option_defaults.h"
#include "engine/jobs/planning/fitting.h"
#include "engine/jobs/planning/policy_review.h"
#include "engine/jobs/training/run_inputs.h"
#include "engine/models/pruning.h"
#include "engine/nn/network/lowering.h"

#include <algorithm>

namespace vernier {
namespace {

TrainingRecipe recipe_of(const JobOptions& options, Index rank) {
    TrainingRecipe recipe{.clip = options.clip,
                          .accumulate = options.rows_per_rank() > options.batch,
                          .sharing = {rank, options.ranks, options.shard_optimizer}};
    if (options.beta1 && options.beta2 && options.epsilon) {
        recipe.optimizer = ops::AdamWOptions{*options.beta1, *options.beta2, *options.epsilon, options.weight_decay};
    } else {
        recipe.optimizer = ops::SgdOptions{options.momentum.value_or(0), options.nesterov, options.weight_decay};
    }
    return recipe;
}

/// A run holds the tokenizer's files until it saves them with its model, and fetching them starts the hub's client.
/// They may not be here yet, so their size comes from the vocabulary's, at the rate of the largest known.
Index bytes_for_saving(const Model& model) {
    constexpr Index per_token = 150;
    constexpr Index hub_client = 5 * mebibyte;
    const ModelFiles& files = model.files();
    return files.is_lone_config() || model.network() != nullptr
               ? 0
               : per_token * model.config().vocabulary_size + (path_exists(files.name()) ? 0 : hub_client);
}

Index trained_elements(const Graph& graph) {
    Index count = 0;
    for (const Output& output : graph.outputs()) {
        count += output.name.ends_with(suffix::gradient) ? graph[output.value].type.shape.elements() : 0;
    }
    return count;
}

/// A first scale beyond the policy's floor or ceiling moves that too.
Policy with_first_scale(Policy policy, std::optional<double> scale) {
    if (scale) {
        ops::LossScaling& rules = policy.loss_scaling ? *policy.loss_scaling : policy.loss_scaling.emplace();
        rules.initial = *scale;
        rules.floor = std::min(rules.floor, *scale);
        rules.ceiling = std::max(rules.ceiling, *scale);
    }
    return policy;
}

/// What decides which kernels a step has. --gemm counts as it was given, because that pins the provider.
std::string tuning_subject(const JobOptions& options, const Model& model) {
    const std::string what = model.network() != nullptr
                                 ? Digest().add(model.config_json().dump()).finish()
                                 : fmt::format("{} {} {}", model.config().names.base, model.config().vocabulary_size,
                                               model.config().hidden_size);
    return fmt::format("\n{} {}\n{} {} {} {}\n{} {} {} {} {}\n{}", what, count_elements(model.parameters()),
                       options.batch, options.seq.value_or(0), options.rows_per_rank() > options.batch,
                       options.budget.value_or(0), options.gemm, options.lora.value_or(0), options.freeze,
                       options.frozen_dtype, options.sparse_gemm, options.policy);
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

DeviceOptions device_options_of(const JobOptions& options) {
    DeviceOptions device = options.device_options();
    if (!options.target.empty()) {
        device.card = load_card(options.target);
    }
    return device;
}

Job::Job(JobOptions options, Monitor& monitor, const Communicator::Seat& seat)
    : monitor_(&monitor),
      seat_(seat),
      options_(with_dependent_defaults(std::move(options))),
      policy_(load_policy(options_.policy)),
      device_options_(device_options_of(options_)),
      backend_(&choose_backend(options_.device, device_options_, monitor)),
      model_(options_.model, monitor, options_.adapter) {
    if (const std::optional<Index> all = backend_->resolve(device_options_).threads; all && !options_.threads) {
        device_options_.threads = std::max<Index>(*all / seat.on_cores, 1);
    }
    target_ = backend_->make_target(device_options_);
    if (model_.network() != nullptr) {
        refuse_idle_options(options_, *model_.network());
    } else {
        settle_lora(options_, model_, monitor);
    }
    data_ = read_job_data(options_, model_, monitor);
    options_.policy = policy_source(policy_);
    settle_tuning();
    policy_ = with_first_scale(policy_, options_.loss_scale);
    options_.model = model_.files().name();
    options_.device = backend_->name;
    const DeviceOptions device = backend_->resolve(device_options_);
    options_.threads = device.threads;
    options_.isa = device.isa;
    options_.gemm = device.gemm;
    options_.streams = device.streams;
}

void Job::settle_tuning() {
    kept_tuning_ = device_cache_file("tunings", target_->spec(), tuning_subject(options_, model_));
    tuning_is_given_ = options_.tuning != "auto";
    if (tuning_is_given_) {
        return set_tuning(load_tuning(options_.tuning));
    }
    try {
        set_tuning(path_exists(kept_tuning_) ? load_tuning(kept_tuning_) : Tuning{});
    } catch (const Error& damage) {
        monitor_->warn(fmt::format("{}; the defaults stand until `vernier tune kernels` is run again", damage.what()));
        set_tuning({});
    }
}

void Job::set_tuning(Tuning tuning) {
    tuning_ = std::move(tuning);
    options_.tuning = tuning_source(tuning_); // Whole, because it changes the rounding, and the cache may change.
}

void Job::refuse_target() const {
    if (device_options_.card) {
        throw bad_input("--target plans for a card that is not here, so nothing can run; leave it out");
    }
}

std::unique_ptr<Device> Job::open_device() const {
    refuse_target();
    std::unique_ptr<Device> device = backend_->open(device_options_);
    device->heed(*monitor_);
    return device;
}

Sparsity Job::sparsity() const {
    return options_.sparsity == "none" ? Sparsity{} : prune_projections(model_.config(), options_.sparse_gemm);
}

Frozen Job::frozen() const {
    return frozen_parameters(options_, model_);
}

std::vector<PlanPtr> Job::compile_for(const std::vector<Purpose>& purposes, Policy policy,
                                      const Savings& savings) const {
    CompileOptions how;
    how.frozen = frozen();
    const bool trains = std::ranges::count(purposes, Purpose::Train) > 0;
    // A program may read and write any weight of a network between two runs.
    for (const ParameterSpec& spec : model_.network() != nullptr ? std::vector<ParameterSpec>{} : model_.parameters()) {
        if (!trains || how.frozen.contains(spec.name)) {
            how.constant.insert(spec.name);
        }
    }
    if (!trains) {
        policy.keeps_twins = true; // There are no masters to cast them from.
    } else if (policy == policy_) {
        policy.keeps_twins = tuning_.keeps_twins.value_or(policy.keeps_twins);
        how.tuning = tuning_.kernels;
    }
    how.policy = std::move(policy);
    std::vector<PlanPtr> plans;
    plans.reserve(purposes.size());
    for (const Purpose purpose : purposes) {
        plans.push_back(compile_as(purpose, recipe_of(options_, seat_.rank), savings, how));
        how.constant = names_in_panels(plans.front()->graph); // They share their weights.
    }
    return plans;
}

PlanPtr Job::compile_for(Purpose purpose, const Policy& policy, const TrainingRecipe& recipe,
                         const Savings& savings) const {
    CompileOptions how;
    how.frozen = frozen();
    how.policy = policy;
    return compile_as(purpose, recipe, savings, std::move(how));
}

PlanPtr Job::compile_unfused(Index pass_rows) const {
    CompileOptions how;
    how.frozen = frozen();
    how.policy = policy_;
    how.fuses = false;
    return compile_as(Purpose::Train, recipe_of(options_, seat_.rank), {.pass_rows = pass_rows}, std::move(how));
}

Graph Job::forward_graph(Purpose purpose, Index rows) const {
    if (const network::ShapedNetwork* shaped = model_.network()) {
        return network::lower(*shaped, {purpose, rows, options_.dropout});
    }
    DecoderConfig config = model_.config();
    if (options_.dropout) {
        config.override_dropout(*options_.dropout);
    }
    config.packs_rows = options_.pack;
    return build_decoder(config, purpose, rows, options_.seq.value_or(0));
}

PlanPtr Job::compile_as(Purpose purpose, const TrainingRecipe& recipe, const Savings& savings,
                        CompileOptions how) const {
    const Index rows = savings.pass_rows.value_or(options_.batch);
    if (purpose == Purpose::Train) {
        how.training = recipe;
        how.training->accumulate = recipe.accumulate || rows < options_.batch;
    }
    how.loss_rows = savings.loss_rows;
    how.activation_bytes = savings.activation_bytes;
    how.bytes_per_repeat = target_->spec().card ? 0 : bookkeeping_bytes(1);
    return compile_graph([&] { return forward_graph(purpose, rows); }, std::move(how));
}

PlanPtr Job::compile_graph(const std::function<Graph()>& build, CompileOptions how) const {
    how.alignment = options_.alignment;
    how.checks_memory = options_.check_memory;
    try {
        how.sparsity = sparsity();
        return compile(build(), *target_, how);
    } catch (const PolicyError& error) {
        throw error.at("the policy");
    } catch (const Error& error) {
        throw error.at(model_.config_path().string());
    }
}

void Job::check_policy(const Plan& plan) const {
    // A rule for gradients is not idle for having no part in an evaluation.
    const bool ask_training = !plan.decisions.idle.empty() && plan.first_optimizer_step() == std::ssize(plan.steps);
    const PlanPtr training = ask_training ? compile_for({Purpose::Train}, policy_).front() : nullptr;
    std::vector<std::string> sentences = (training ? *training : plan).decisions.idle;
    if (model_.network() != nullptr && !options_.policy.starts_with('{')) {
        sentences.clear(); // A preset has rules for parts that a network need not have.
    }
    std::ranges::move(review_optimizer_types(plan), std::back_inserter(sentences));
    for (const std::string& sentence : sentences) {
        monitor_->warn("in the policy, " + sentence);
    }
    if (tuning_is_given_ && !tuning_.kernels.empty() && plan.tuned_steps() == 0) {
        monitor_->warn("--tuning names none of this plan's kernels: it is for training, at one size and policy. Set it "
                       "to auto, or tune again");
    }
}

PlanReport Job::report(const std::vector<PlanPtr>& plans) const {
    const Footprint footprint = footprint_of(plans, data_.sizes);
    const Graph& graph = plans.front()->graph;
    const bool trains = graph.find(port::loss_weight).has_value();
    return {.options = options_,
            .family = std::string(model_.kind()),
            .parameters = model_.parameter_count(),
            .plan = plans.front(),
            .process_bytes = footprint.process_bytes + (trains ? bytes_for_saving(model_) : 0),
            .budget_bytes = budget(),
            .device_bytes = footprint.device_bytes,
            .trained_parameters = trained_elements(graph),
            .pass_rows = batch_of(graph).value_or(options_.batch),
            .usual_lr = usual_rate()};
}

double Job::usual_rate() const {
    if (model_.network() != nullptr) {
        return vernier::usual_rate(options_, std::nullopt, std::nullopt);
    }
    const std::optional<Lora>& lora = model_.config().lora;
    return vernier::usual_rate(options_, model_.config().hidden_size,
                               lora ? std::optional(lora->scale() * static_cast<double>(lora->rank)) : std::nullopt);
}

void Job::require_fit(const PlanReport& report) const {
    vernier::require_fit(report, model_.config_path());
}

Index Job::least_pass_rows() const {
    return model_.network() != nullptr && network::mixes_examples(*model_.network()) ? options_.batch : 1;
}

Index Job::budget() const {
    const Index available = backend_->available_memory(device_options_) / (target_->spec().card ? 1 : seat_.on_machine);
    return std::min(available, options_.budget.value_or(available));
}

void Job::resize(Index batch, Index tokens) {
    options_.batch = batch;
    options_.seq = model_.network() != nullptr ? std::nullopt : std::optional(tokens);
}

bool Job::bind_weights() {
    const auto has_tied_head = [this] { return model_.network() == nullptr && model_.config().tied_head; };
    const bool was_tied = has_tied_head();
    model_.bind_weights();
    check_adapters_base();
    return was_tied && !has_tied_head();
}

void Job::check_adapters_base() {
    const fs::path run = fs::path(options_.adapter).parent_path();
    if (options_.adapter != adapter_folder(run)) {
        return;
    }
    if (const std::optional<RunInputs> inputs = RunInputs::load(run);
        inputs && inputs->model_digest != model_digest(*this)) {
        const std::string fault = fmt::format("{}: these are not the config and the weights that {} was trained on",
                                              options_.model, options_.adapter);
        if (model_.files().is_adapters_base()) {
            throw bad_input("{}; give those as MODEL, and the adapter as --adapter", fault);
        }
        monitor_->warn(fault);
    }
}

std::vector<PlanPtr> Job::prepare(const std::vector<Purpose>& purposes) {
    refuse_target();
    const auto fitting_plans = [&] {
        const Planner planner = [&](const Savings& savings) { return compile_for(purposes, policy_, savings); };
        auto [plans, report] = fit(*this, planner, budget());
        require_fit(report);
        if (report.plan->loss_rows || report.pass_rows < options_.batch) {
            options_.budget = report.budget_bytes; // These savings change the rounding, so a repeat must make them too.
        }
        return plans;
    };
    // Planning comes first, so that nobody downloads weights that will not fit. Binding them may then untie the head.
    std::vector<PlanPtr> plans = fitting_plans();
    if (bind_weights()) {
        plans = fitting_plans();
    }
    check_policy(*plans.front());
    release_free_memory();
    return plans;
}

} // namespace vernier
