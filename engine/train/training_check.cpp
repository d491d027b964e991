#include "engine/train/training_check.h"

#include "engine/backends/registry.h"
#include "engine/planner/resolve.h"
#include "engine/runtime/transfer.h"
#include "engine/train/feeder.h"
#include "engine/train/objectives/objectives.h"
#include "engine/train/trainer.h"

#include <cmath>
#include <numeric>

namespace vernier {
namespace {

const std::map<std::string_view, std::string_view>& configs() {
    static const std::map<std::string_view, std::string_view> all{
        {"gpt2", R"({"model_type": "gpt2", "vocab_size": 61, "n_positions": 32, "n_embd": 32, "n_layer": 2,
                     "n_head": 2, "initializer_range": 0.1})"},
        {"qwen3", R"({"model_type": "qwen3", "vocab_size": 61, "max_position_embeddings": 32, "hidden_size": 32,
                      "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4,
                      "num_key_value_heads": 2, "head_dim": 16, "use_sliding_window": true, "sliding_window": 7,
                      "max_window_layers": 1, "initializer_range": 0.1})"}};
    return all;
}

constexpr Index check_vocabulary = 61;
constexpr Index check_tokens = 24;
constexpr Index check_batch = 2;
constexpr Index check_passes = 2;
constexpr Index check_steps = 3;
constexpr double check_learning_rate = 0.01;

/// Where there is a master, that is the weight.
std::vector<double> weights_of(Executable& executable) {
    const Graph& graph = executable.plan().graph;
    std::vector<double> weights;
    for (const ValueId id : graph.sources(Role::Parameter)) {
        const ValueId exact = graph.find(graph[id].name + suffix::master).value_or(id);
        std::ranges::copy(read_doubles(executable, exact), std::back_inserter(weights));
    }
    return weights;
}

double relative_distance(const std::vector<double>& actual, const std::vector<double>& exact) {
    const double apart = std::transform_reduce(actual.begin(), actual.end(), exact.begin(), 0.0, std::plus{},
                                               [](double a, double b) { return (a - b) * (a - b); });
    return std::sqrt(apart / std::inner_product(exact.begin(), exact.end(), exact.begin(), 0.0));
}

/// The device is named, so it is not chosen by this very check.
Workload workload_for(const RunOptions& options, const Dataset& data, Monitor& monitor) {
    return resolve_workload(
        options, find_backend(options.device, options.device_options()), registered_objectives(),
        {.trains = true,
         .lengths = ragged_lengths(row_stats_of(data, monitor), options.batch, options.seq.value_or(1), false)},
        monitor);
}

/// Why the device cannot run the plan, if it cannot.
std::optional<std::string> why_unsupported(const RunOptions& options, const Dataset& data) {
    Monitor quiet;
    const Workload workload = workload_for(options, data, quiet);
    try {
        (void)Planner(workload, quiet).compile({Purpose::Train});
        return std::nullopt;
    } catch (const Error& refusal) {
        return refusal.what();
    }
}

} // namespace

std::vector<std::string_view> TrainingOracle::families() {
    std::vector<std::string_view> names;
    std::ranges::transform(configs(), std::back_inserter(names), [](const auto& entry) { return entry.first; });
    return names;
}

TrainingOracle::TrainingOracle(std::string_view family) {
    write_file(folder_.path() / "config.json", configs().at(family));
    for (Index row = 0; row < check_steps * check_passes * check_batch; ++row) {
        std::vector<std::int32_t> ids(check_tokens - row % 3 * 7);
        for (Index i = 0; i < std::ssize(ids); ++i) {
            ids[i] = static_cast<std::int32_t>(RandomKey(row).below(check_vocabulary, i));
        }
        data_.add({ids, ids});
    }
}

RunOptions TrainingOracle::for_this_model(RunOptions options) const {
    options.model = folder_.path() / "config.json";
    options.batch = check_batch;
    options.seq = check_tokens;
    options.accumulate = check_passes;
    // Adam divides by a gradient's size. Its usual epsilon would turn the rounding of one that is zero into a full
    // step.
    options.epsilon = 1e-3;
    if (options.policy == "fp16-mixed") {
        options.loss_scale = 1024; // Low enough that no step is skipped.
    }
    return options;
}

TrainingOracle::Run TrainingOracle::train(const RunOptions& options, Monitor& monitor) const {
    const Workload workload = workload_for(options, data_, monitor);
    LoadedModel loaded(workload, Planner(workload, monitor).compile({Purpose::Train}), monitor);
    Trainer trainer(loaded[0], options.seed);
    const std::vector<Row> rows = data_.rows();
    Run run{.change = weights_of(loaded[0])};
    for (Index step = 0; step < check_steps; ++step) {
        const auto rest = std::span(rows).subspan(step * check_passes * check_batch);
        run.steps.push_back(trainer.step(step + 1, rest.first(check_passes * check_batch), check_learning_rate, {},
                                         nullptr, rest.subspan(check_passes * check_batch)));
    }
    std::ranges::transform(weights_of(loaded[0]), run.change, run.change.begin(), std::minus{});
    return run;
}

const TrainingOracle::Run& TrainingOracle::on_reference(const std::string& policy) {
    if (!references_.contains(policy)) {
        Monitor quiet;
        references_[policy] = train(for_this_model({.device = "reference", .policy = policy}), quiet);
    }
    return references_[policy];
}

/// In fp32 the bound is the 1e-4 to which Vernier agrees with transformers. A narrow policy adds rounding noise, whose
/// size the reference shows by running under that policy too: over thousands of weights, two draws of such noise have
/// nearly the same norm. A device rounds inside attention and the head, where the reference does not, but that is fewer
/// than three more roundings for each that they share. So it may have four times the variance, which is twice the norm.
CaseResult TrainingOracle::check(const RunOptions& options, Monitor& monitor) {
    const RunOptions chosen = for_this_model(options);
    if (const std::optional<std::string> reason = why_unsupported(chosen, data_)) {
        return {CaseResult::Verdict::Unsupported, *reason};
    }
    const Run& exact = on_reference("fp32");
    const double allowed = 1e-4 + 2 * relative_distance(on_reference(options.policy.name).change, exact.change);
    const Run run = train(chosen, monitor);
    CaseResult result;
    result.record(relative_distance(run.change, exact.change), 0, allowed, "the error of the weights' change");
    for (Index i = 0; i < check_steps; ++i) {
        const StepEvent& expected = exact.steps[i];
        result.record(run.steps[i].loss, expected.loss, allowed * expected.loss, fmt::format("loss {}", i + 1));
        result.record(run.steps[i].grad_norm, expected.grad_norm, allowed * expected.grad_norm,
                      fmt::format("gradient norm {}", i + 1));
    }
    return result;
}

double time_a_step(const std::string& device, Monitor& monitor) {
    constexpr Index rows = 2;
    constexpr Index tokens = 256;
    constexpr double patience = 2; ///< Seconds. Steps that take longer are timed well enough by one.
    const TemporaryFolder folder;
    write_file(folder.path() / "config.json",
               R"({"model_type": "llama", "vocab_size": 1024, "max_position_embeddings": 256, "hidden_size": 512,
                   "intermediate_size": 1536, "num_hidden_layers": 1, "num_attention_heads": 8})");
    Dataset data;
    for (Index row = 0; row < rows; ++row) {
        std::vector<std::int32_t> ids(tokens);
        std::iota(ids.begin(), ids.end(), row * tokens);
        data.add({ids, ids});
    }
    const Workload workload = workload_for(
        {.model = folder.path() / "config.json", .device = device, .batch = rows, .seq = tokens}, data, monitor);
    LoadedModel loaded(workload, Planner(workload, monitor).compile({Purpose::Train}), monitor);
    Trainer trainer(loaded[0], 0);
    // The first step also compiles, and the clocks of an idle GPU take a moment to rise.
    const Stopwatch all;
    double fastest = std::numeric_limits<double>::infinity();
    for (Index step = 1; step <= 8 && (step <= 2 || all.seconds() < patience); ++step) {
        const Stopwatch one;
        (void)trainer.step(step, data.rows(), check_learning_rate);
        fastest = std::min(fastest, one.seconds());
    }
    return fastest;
}

} // namespace vernier
