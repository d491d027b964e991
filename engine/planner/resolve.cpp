#include "engine/planner/resolve.h"

#include "engine/core/platform.h"
#include "engine/core/strings.h"
#include "engine/data/data_names.h"
#include "engine/data/examples.h"
#include "engine/formats/digest.h"
#include "engine/models/network_model.h"
#include "engine/models/open_model.h"
#include "engine/models/pruning.h"
#include "engine/options/option_subsets.h"
#include "engine/options/option_table.h"
#include "engine/planner/adaptation.h"
#include "engine/planner/device_cache.h"
#include "engine/planner/option_defaults.h"
#include "engine/text/tokenizer/regex.h"

namespace vernier {
namespace {

std::optional<char> delimiter_of(const std::string& text) {
    if (text == "tab" || text == "\\t") {
        return '\t';
    }
    if (text.size() > 1 || text.find_first_of("\"\r\n") != std::string::npos) {
        throw bad_input("--delimiter: expected tab, or one character that is no quote or line end, found '{}'",
                        excerpt(text));
    }
    return text.empty() ? std::nullopt : std::optional(text.front());
}

std::vector<double> data_weights_of(const RunOptions& options) {
    constexpr double most = 1000;
    std::vector<double> weights;
    for (const std::string& item : comma_separated(options.data_weights)) {
        double& weight = weights.emplace_back();
        if (leading_number(item, weight).ptr != item.data() + item.size() || !(weight > 0) || weight > most) {
            throw bad_input("--data-weights: expected numbers above 0 and up to {}, like 3,0.5, found '{}'", most,
                            excerpt(item));
        }
    }
    if (const std::size_t names = data_names(options.data).size();
        !weights.empty() && names > 0 && weights.size() != names) {
        throw bad_input("--data-weights: expected one for each --data, which makes {}, found {}", names,
                        weights.size());
    }
    return weights;
}

DataFormat data_format_of(const RunOptions& options) {
    if (options.user.empty() != options.assistant.empty()) {
        throw bad_input("--user and --assistant go together, like --user '{{question}}' --assistant '{{answer}}'");
    }
    return {options.data_format == "auto" ? "" : options.data_format,
            options.encoding,
            delimiter_of(options.delimiter),
            !options.no_quotes,
            parse_columns(options.columns),
            {options.user, "--user"},
            {options.assistant, "--assistant"},
            options.subset,
            options.split};
}

/// A plan can be made with no data, and --pack shapes that too.
void warn_of_idle_options(const RunOptions& options, Monitor& monitor) {
    for (const OptionSpec& spec : option_table()) {
        // Generation has a use for those of chats.
        if (is_for_reading(spec) && spec.group != OptionGroup::Text && spec.text(options) != spec.text({})) {
            monitor.warn(fmt::format("{} changes nothing without --data", spec.flag()));
        }
    }
}

/// The choice whose place among the option's is the enumerator's number.
template <class Enum>
Enum chosen(std::string_view key, const RunOptions& options) {
    const OptionSpec& spec = option_spec(key);
    return static_cast<Enum>(std::ranges::find(spec.choices, spec.text(options)) - spec.choices.begin());
}

DeviceConfig settle_device(RunOptions& options, const Backend& backend, const Communicator::Placement& placement) {
    DeviceConfig device{&backend, device_options_of(options), options.budget, placement.on_machine};
    if (const std::optional<Index> all = backend.resolve(device.options).threads; all && !options.threads) {
        device.options.threads = std::max<Index>(*all / placement.on_cores, 1);
    }
    return device;
}

void record_device(RunOptions& options, const DeviceConfig& device) {
    const DeviceOptions resolved = device.backend->resolve(device.options);
    options.device = device.backend->name;
    options.threads = resolved.threads;
    options.isa = resolved.isa;
    options.gemm = resolved.gemm;
    options.streams = resolved.streams;
}

RunData settle_examples(RunOptions& options, const network::ShapedNetwork& network) {
    refuse_idle_options(options, network);
    if (data_names(options.data).size() > 1) {
        throw bad_input("--data can be repeated only for a language model, and this is a graph file");
    }
    RunData data = read_example_data(options.data, options.val_data, network);
    for (std::string* path : {&options.data, &options.val_data}) {
        *path = path->empty() ? "" : with_absolute_paths(*path);
    }
    return data;
}

RunData settle_text(RunOptions& options, LanguageModel& model, bool trains, const ObjectiveKind* asked,
                    Monitor& monitor) {
    settle_lora(options, model, monitor);
    DataConfig config = data_config(options, model.config(), trains && options.lora);
    config.form = asked != nullptr ? asked->form : trains ? std::nullopt : config.form;
    RunData data{.row_tokens = config.text_row_tokens(), .form = config.form.value_or(RowForm::Examples)};
    if (options.data.empty()) {
        warn_of_idle_options(options, monitor);
    } else {
        data = read_run_data(config, model.files(), monitor);
        options.date = options.date.empty() ? data.date : options.date;
        for (std::string* path : {&options.data, &options.val_data, &options.chat_template}) {
            *path = with_each_path(*path, absolute_path);
        }
    }
    options.seq = data.row_tokens;
    if (data.row_tokens > config.context_length && !model.config().has_learned_positions) {
        monitor.warn(fmt::format("--seq {} is longer than the {} tokens that the model was made for", data.row_tokens,
                                 config.context_length));
    }
    return data;
}

BatchConfig batch_config(const RunOptions& options, const Model& model, const RunData& data) {
    BatchConfig batch{options.batch,           options.seq.value_or(0), options.rows_per_step(),
                      options.rows_per_rank(), options.ranks,           !model.mixes_examples()};
    if (data.stats.tokens > 0) {
        batch.ragged = ragged_lengths(data.stats, batch.rows, batch.row_tokens, options.pack);
    } else if (options.pack) { // With no data, each packed row is taken for one full record.
        const Index tokens = batch.row_tokens;
        batch.ragged =
            ragged_lengths({.rows = 1, .tokens = tokens, .targets = tokens - 1, .row_lengths = {{tokens, 1}}},
                           batch.rows, tokens, true);
    }
    return batch;
}

TrainingRecipe recipe_of(const RunOptions& options, Index rank) {
    TrainingRecipe recipe{.clip = options.clip, .sharding = {rank, options.ranks, options.shard_optimizer}};
    if (options.beta1 && options.beta2 && options.epsilon) {
        recipe.optimizer = ops::AdamWOptions{*options.beta1, *options.beta2, *options.epsilon, options.weight_decay};
    } else {
        recipe.optimizer = ops::SgdOptions{options.momentum.value_or(0), options.nesterov, options.weight_decay};
    }
    return recipe;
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
std::string tuning_subject(const RunOptions& options, const Model& model) {
    const auto* language = dynamic_cast<const LanguageModel*>(&model);
    const std::string what = language == nullptr
                                 ? Digest().add(model.config_json().dump()).finish()
                                 : fmt::format("{} {} {}", language->config().base, language->config().vocabulary_size,
                                               language->config().hidden_size);
    return fmt::format("\n{} {}\n{} {} {} {}\n{} {} {} {} {}\n{}", what, count_elements(model.parameters()),
                       options.batch, options.seq.value_or(0), options.rows_per_rank() > options.batch,
                       options.budget.value_or(0), options.gemm, options.lora.value_or(0), options.freeze,
                       options.frozen_dtype, options.sparse_gemm, option_spec("policy").text(options));
}

Tuning kept_tuning(const fs::path& path, Monitor& monitor) {
    try {
        return path_exists(path) ? load_tuning(path) : Tuning{};
    } catch (const Error& damage) {
        monitor.warn(fmt::format("{}; the defaults stand until `vernier tune kernels` is run again", damage.what()));
        return {};
    }
}

/// What was tuned on padded batches of this size also serves ragged ones, under the forms that those have.
void add_ragged_forms(KernelTuning& kernels, const BatchConfig& batch) {
    const Regex integers(R"(, int32\[[^]]*])");
    const Regex by_token(fmt::format(R"(\[{}, {}(?=, ))", batch.rows, batch.row_tokens));
    const Regex sums_start(fmt::format(R"(\[{}(?=, \d+, {}]))", batch.rows, batch.row_tokens));
    const Regex sums_end(fmt::format(R"(\[1, \d+, \K{}])", batch.row_tokens));
    for (const auto& [form, settings] : KernelTuning(kernels)) {
        const std::string tokens = by_token.replace_all(integers.replace_all(form, ""), "[1, n");
        kernels.emplace(sums_end.replace_all(sums_start.replace_all(tokens, "[1"), "n]"), settings);
    }
}

PlanConfig settle_plan(RunOptions& options, const Policy& policy, const Model& model, const DeviceSpec& device,
                       Index rank, Monitor& monitor) {
    options.policy = policy_source(policy);
    PlanConfig plan{.policy = with_first_scale(policy, options.loss_scale),
                    .kept_tuning = device_cache_file("tunings", device, tuning_subject(options, model)),
                    .was_given_tuning = options.tuning != "auto",
                    .recipe = recipe_of(options, rank),
                    .dropout = options.dropout,
                    .freezing = {comma_separated(options.freeze), dtype_named(options.frozen_dtype)},
                    .may_prepack = network_of(model) == nullptr,
                    .alignment = options.alignment,
                    .checks_memory = options.check_memory};
    plan.tuning = plan.was_given_tuning ? load_tuning(options.tuning) : kept_tuning(plan.kept_tuning, monitor);
    options.tuning = tuning_source(plan.tuning); // Whole, because it changes the rounding, and the cache may change.
    try {
        plan.sparsity = options.sparsity == "none"
                            ? Sparsity{}
                            : prune_projections(language_model(model).config(), options.sparse_gemm);
    } catch (const Error& error) {
        throw error.at(model.config_path().string());
    }
    return plan;
}

SamplingConfig sampling_config(const RunOptions& options, Index rows) {
    SamplingConfig sampling{.path = options.data,
                            .seed = options.seed,
                            .step_rows = options.rows_per_step(),
                            .shuffles = !options.no_shuffle,
                            .keeps_copies_together = options.val_split == "distinct"};
    if (options.val_data.empty() && rows > 0) {
        sampling.validation_share = options.val_fraction.value_or(
            static_cast<double>(usual_validation_rows(options, rows)) / static_cast<double>(rows));
    }
    return sampling;
}

ScheduleConfig schedule_config(const RunOptions& options, const Model& model, double rate_factor) {
    const auto* language = dynamic_cast<const LanguageModel*>(&model);
    const double usual = usual_rate(options, language != nullptr ? &language->config() : nullptr, rate_factor);
    return {options.lr,
            usual,
            chosen<ScheduleConfig::Decay>("schedule", options),
            options.warmup,
            options.cooldown,
            options.steps,
            options.epochs,
            options.eval_every};
}

LoopConfig loop_config(const RunOptions& options) {
    return {options.out.empty() ? "" : absolute_path(options.out),
            chosen<LoopConfig::Outliers>("outliers", options),
            options.outlier_window.value_or(default_outlier_window),
            options.outlier_threshold.value_or(default_outlier_threshold),
            options.numerics_every,
            options.checkpoint_every,
            options.keep_checkpoints,
            options.patience};
}

/// What is learned, and from what.
struct Lesson {
    RunData data;
    std::unique_ptr<Objective> objective;
    double rate_factor = 1;
};

Lesson settle_lesson(RunOptions& options, Model& model, const Objectives& objectives, bool trains, Monitor& monitor) {
    auto* language = dynamic_cast<LanguageModel*>(&model);
    if (language == nullptr) {
        return {settle_examples(options, *network_of(model)), objectives.for_network(*network_of(model))};
    }
    const RunOptions given = options;
    Lesson lesson{settle_text(options, *language, trains, objectives.asked_for(options), monitor)};
    const ObjectiveKind& kind = objectives.choose(options, lesson.data.form);
    if (&kind != objectives.kinds.front()) {
        options.objective = kind.name;
    }
    lesson.objective = kind.make({given, options, *language, lesson.data, monitor});
    lesson.rate_factor = kind.rate_factor;
    lesson.data.sizes.dataset +=
        lesson.objective->reference() != nullptr ? Reference::bytes_per_row * lesson.data.sizes.rows : 0;
    return lesson;
}

} // namespace

std::vector<Model*> Workload::models() const {
    return objective->teacher() != nullptr ? std::vector{model.get(), objective->teacher()} : std::vector{model.get()};
}

Workload resolve_workload(RunOptions options, const Backend& backend, const Objectives& objectives,
                          const WorkloadRequest& request, Monitor& monitor) {
    options = with_dependent_defaults(std::move(options));
    std::optional<Policy> policy =
        is_automatic(options.policy) ? std::nullopt : std::optional(load_policy(options.policy));
    RunConfig config{.seed = options.seed, .device = settle_device(options, backend, request.placement)};
    std::unique_ptr<Target> target = backend.make_target(config.device.options);
    std::unique_ptr<Model> model = open_model(options.model, monitor, options.adapter);
    if (is_default(options.policy)) {
        policy = load_policy(default_preset(target->spec().has_bf16_tensor_cores()));
    } else if (!policy) {
        const FastestPreset fastest = fastest_preset(target->spec(), network_of(*model) == nullptr);
        monitor.note(fmt::format("--policy auto takes {}: {}", fastest.name, fastest.reason));
        policy = load_policy(fastest.name);
    }
    auto [data, objective, rate_factor] = settle_lesson(options, *model, objectives, request.trains, monitor);
    config.batch = batch_config(options, *model, data);
    config.batch.ragged = request.lengths ? request.lengths : config.batch.ragged;
    if (request.trains && options.lora && options.sparsity != "none") {
        throw bad_input("--sparsity cannot be trained with adapters: merging them would fill the pruned weights in");
    }
    config.plan = settle_plan(options, *policy, *model, target->spec(), request.placement.rank, monitor);
    if (config.batch.ragged) {
        add_ragged_forms(config.plan.tuning.kernels, config.batch);
    }
    config.sampling = sampling_config(options, data.rows.size());
    config.schedule = schedule_config(options, *model, rate_factor);
    config.loop = loop_config(options);
    config.saving = {options.lora.has_value(), options.keep == "best",
                     dtype_named(options.save_dtype).value_or(DType::F32), options.shard_size};

    options.model = model->files().name();
    record_device(options, config.device);
    config.recorded = std::move(options);
    return {std::move(config), std::move(model), std::move(objective), std::move(target),
            std::move(data),   request,          &objectives};
}

DeviceOptions device_options_of(const RunOptions& options) {
    DeviceOptions device = options.device_options();
    if (!options.target.empty()) {
        device.gpu = load_gpu(options.target);
    }
    return device;
}

ChatOptions chat_options(const RunOptions& options, bool trains_adapter) {
    return {options.chat_template, {options.system, options.template_var}, options.date, trains_adapter};
}

DataConfig data_config(const RunOptions& options, const DecoderConfig& model, bool trains_adapter) {
    const RowPacking packing = options.no_shuffle ? RowPacking::InOrder : RowPacking::Tight;
    return {.path = options.data,
            .weights = data_weights_of(options),
            .validation_path = options.val_data,
            .format = data_format_of(options),
            .chat = chat_options(options, trains_adapter),
            .row_tokens = options.seq,
            .skips_bad_rows = options.skip_bad_rows,
            .truncates = options.truncate,
            .packing = options.pack ? packing : RowPacking::None,
            .threads = options.threads.value_or(usable_cores()),
            .vocabulary_size = model.vocabulary_size,
            .context_length = model.context_length};
}

void refuse_idle_options(const RunOptions& options, const network::ShapedNetwork& network) {
    if (options.dropout.value_or(0) > 0 &&
        std::ranges::count(network.network.steps(), "dropout", &network::Step::layer_kind) == 0) {
        throw bad_input("{}: --dropout replaces the rates of a network's dropouts, and this one has none",
                        options.model);
    }
    for (const OptionSpec& spec : option_table()) {
        if (is_for_text(spec) && spec.text(options) != spec.text({})) {
            throw bad_input("{}: {} applies only to a language model, and this is a graph file", options.model,
                            spec.flag());
        }
    }
}

void require_data(const RunOptions& options) {
    if (options.data.empty()) {
        throw bad_input("--data is required: plain text, or records as JSONL, JSON, CSV, TSV, .xlsx or Parquet; for a "
                        "graph file, arrays");
    }
}

} // namespace vernier
