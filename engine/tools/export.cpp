#include "engine/tools/export.h"

#include "engine/core/strings.h"
#include "engine/formats/run_layout.h"
#include "engine/models/coreml/export.h"
#include "engine/models/export.h"
#include "engine/models/open_model.h"
#include "engine/options/option_subsets.h"
#include "engine/results/checkpoint.h"
#include "engine/results/model_card.h"
#include "engine/text/chat/companions.h"
#include "engine/tools/export_gguf.h"
#include "engine/tools/importance.h"
#include "engine/train/open_workload.h"
#include "engine/train/resume.h"
#include "engine/train/run_inputs.h"

#include <algorithm>
#include <array>

namespace vernier {
namespace {

constexpr const char* card_file = "README.md";

/// A GGUF file, its Modelfile and its card.
std::array<fs::path, 3> gguf_files(const fs::path& path) {
    return {path, fs::path(path).replace_extension(".Modelfile"), fs::path(path).replace_extension(".md")};
}

fs::path vacant_destination(const ExportRequest& request) {
    if (request.to.empty()) {
        throw bad_input("--to is required: name a new {} for the export", request.is_gguf() ? ".gguf file" : "folder");
    }
    const fs::path to = request.to;
    const fs::path path = to.has_filename() ? to : to.parent_path();
    const std::array beside = gguf_files(path);
    for (const fs::path& each : std::span(beside).first(request.is_gguf() ? beside.size() : 1)) {
        if (is_taken(each) && (request.is_gguf() || !is_folder(each) || !list_folder(each).empty())) {
            throw bad_input("{}: this exists, and an export replaces nothing; choose another --to",
                            each == path ? request.to : each.string());
        }
    }
    return absolute_path(path);
}

/// With the options that a run's weights depend on. For a checkpoint, the model is the one that the run began with.
RunOptions options_for_run(RunOptions options, bool from_checkpoint) {
    const RunOptions run = options_to_resume(options.model);
    if (!options.adapter.empty() || (options.seed != RunOptions{}.seed && options.seed != run.seed)) {
        throw bad_input("{}: a run has its own adapter and seed; leave out --adapter and --seed", options.model);
    }
    options.seed = run.seed;
    options.freeze = run.freeze;
    if (from_checkpoint) {
        options.model = run.model;
        options.adapter = run.adapter;
        options.sparsity = run.sparsity;
        for (const OptionSpec& spec : option_table()) {
            if (shapes_adapter(spec)) {
                spec.copy(run, options);
            }
        }
    }
    return options;
}

/// Adapters and checkpoints hold only what was trained, and so rely on the rest being as it was. Returns the
/// checkpoint's step.
std::optional<Index> join_run(const Workload& workload, const fs::path& run, const std::string& checkpoint,
                              ExportOptions& how, Monitor& monitor) {
    workload.model->bind_weights();
    const std::optional<RunInputs> inputs = RunInputs::load(run);
    if (inputs && (workload.config.saving.is_adapter || !checkpoint.empty())) {
        inputs->require_same_model(workload);
    }
    // What it has saved has its own files already, which the user may have edited since.
    const RunInputs carried = inputs.value_or(RunInputs{.has_conversations = true, .reading = 1});
    if (checkpoint.empty() && carried.reading == RunInputs::present_reading) {
        how.companions = workload.model->files().read_companions();
    } else {
        how.companions = carried.companions_to_save(workload.model->files(), options_to_resume(run));
    }
    if (checkpoint.empty()) {
        return std::nullopt;
    }
    const Checkpoint chosen = Checkpoints(run).named(checkpoint);
    chosen.verify();
    workload.model->replace_weights(open_safetensors(chosen.tensors()));
    const TrainResult& result = chosen.state.result;
    if (result.first_validation_loss && result.validation_loss &&
        *result.validation_loss > *result.first_validation_loss) {
        monitor.warn(fmt::format("at step {} the validation loss was {:.4f}, and before the run {:.4f}", chosen.step(),
                                 *result.validation_loss, *result.first_validation_loss));
    }
    return chosen.step();
}

void require_plain_adapter(const Lora& lora) {
    if (lora.has_magnitudes || !lora.saved_modules.empty() || !lora.token_modules.empty()) {
        throw bad_input("a GGUF adapter cannot hold {}; merge it with --format gguf",
                        lora.has_magnitudes           ? "DoRA's magnitudes"
                        : !lora.saved_modules.empty() ? "whole modules"
                                                      : "rows for tokens");
    }
}

ExportOptions export_options(const Workload& workload, const ExportRequest& request) {
    const RunOptions& options = workload.config.recorded;
    const bool is_peft = request.format == "peft";
    if (request.is_adapter() && !options.lora) {
        throw bad_input("{}: there is no adapter to export; --format {} is for a run with --lora, or with --adapter",
                        options.model, request.format);
    }
    if (request.format == "gguf-adapter") {
        require_plain_adapter(language_model(*workload.model).config().lora.value_or(Lora{}));
    }
    if (is_peft && options.shard_size != RunOptions{}.shard_size) {
        throw bad_input("--shard-size applies only with --format hf: PEFT reads one file");
    }
    return {.format = is_peft ? ExportFormat::Peft : ExportFormat::Transformers,
            .dtype = dtype_named(request.dtype).value_or(DType::F32),
            .shard_bytes = options.shard_size,
            .may_widen = false};
}

/// Unlike a run's own saving, an export can be broken off with nothing lost.
WeightSource stoppable(WeightSource weights, const Monitor& monitor) {
    return [weights = std::move(weights), &monitor](const ParameterSpec& spec) {
        monitor.throw_if_stopped();
        return weights(spec);
    };
}

void warn_of_lost_update(const Drift& drift, const ExportRequest& request, Monitor& monitor) {
    constexpr double noticeable = 0.1;
    if (const double lost = drift.update.value_or(0); lost > noticeable) {
        monitor.warn(fmt::format("rounding to {} changes the adapters' update by {:.0f}%, because the update "
                                 "is near the spacing of the weights; --dtype fp32 or --format peft keeps it",
                                 request.dtype, 100 * lost));
    }
}

void check_destination(const ExportRequest& request, const fs::path& to) {
    constexpr std::array of_files{".ggml", ".safetensors", ".bin", ".pt",  ".pth",
                                  ".ckpt", ".onnx",        ".zip", ".tar", ".gz"};
    const std::string extension = lowercase(to.extension().string());
    if (request.is_gguf() != (extension == ".gguf")) {
        throw bad_input("{}: {}", request.to,
                        request.is_gguf() ? "name a file that ends in .gguf"
                                          : "this names a GGUF file; add --format gguf");
    }
    if (std::ranges::count(of_files, extension) > 0) {
        throw bad_input("{}: Vernier writes no {} file, but a folder; name one", request.to, extension);
    }
    if ((request.format == "coreml") != (to.extension() == ".mlpackage")) {
        throw bad_input("{}: {}", request.to,
                        request.format == "coreml" ? "Core ML opens only a folder whose name ends in .mlpackage"
                                                   : "this names a Core ML package; add --format coreml");
    }
}

void check_request(const RunOptions& options, const ExportRequest& request) {
    if (request.format != "coreml" && (request.tokens || request.layer)) {
        throw bad_input("--seq and --layer apply only with --format coreml");
    }
    if (request.format != "gguf" && (request.policy || request.forces)) {
        throw bad_input("--policy and --force apply only with --format gguf");
    }
    if (request.format == "coreml" && request.dtype == "bf16") {
        throw bad_input("Core ML has no bf16; choose --dtype fp16, which the Neural Engine needs, or fp32");
    }
    if (std::ranges::count(request.dtypes(), request.dtype) == 0) {
        throw bad_input("--dtype {} applies only with --format gguf", request.dtype);
    }
    if ((request.format == "coreml" || request.is_gguf()) && options.shard_size != RunOptions{}.shard_size) {
        throw bad_input("--shard-size applies only with --format hf");
    }
}

std::string card_text(ModelCard card, const ExportRequest& request, const Drift& drift) {
    card.facts = {{"Format", request.format},
                  {"Weights", !request.policy ? request.dtype : "in the types of a policy"},
                  {"Their error from rounding", fmt::format("{:.2g} of their norm", drift.weights)}};
    if (drift.kept) {
        card.facts.emplace_back("Kept of the fine-tune", fmt::format("{:.0f}%", 100 * *drift.kept));
    }
    return card.text();
}

/// What a run of all weights began with, if that is still here and unchanged in shape.
std::unique_ptr<Model> base_at_hand(const ModelCard& card, const Model& tuned) {
    if (!card.run || card.run->options.lora) {
        return nullptr;
    }
    try {
        Monitor quiet;
        std::unique_ptr<Model> base = open_model(card.run->options.model, quiet);
        if (!base->files().has_weights_at_hand()) {
            return nullptr;
        }
        base->bind_weights();
        return std::ranges::equal(base->parameters(), tuned.parameters(), {}, &ParameterSpec::shape,
                                  &ParameterSpec::shape)
                   ? std::move(base)
                   : nullptr;
    } catch (const Error& /*is_gone*/) {
        return nullptr;
    }
}

void write_gguf_files(const Workload& workload, const WeightSource& weights, const Companions& companions,
                      const ExportRequest& request, const ModelCard& card, ExportResult& result, Monitor& monitor) {
    const LanguageModel& model = language_model(*workload.model);
    const MatrixTypes types = !request.policy ? types_named(model, request.dtype, request.is_adapter())
                                              : types_under(model, load_policy(*request.policy), monitor);
    const GgufPackage package(workload, companions, request.is_adapter(), card.name, monitor);
    const auto [path, modelfile, card_path] = gguf_files(result.path);
    const std::string for_ollama = package.modelfile(path);
    make_folders(path.parent_path());
    if (std::ranges::any_of(types,
                            [](const auto& entry) { return is_block(entry.second) && entry.second != DType::Q8_0; })) {
        measure_importance(workload, monitor);
    }
    Staged staged(path);
    package.file().write(staged.path(), weights, types, !request.policy ? request.dtype : "", monitor);
    result.drift = measure_drift(workload, staged.path(), monitor, base_at_hand(card, model).get());
    require_sound(result.drift, request, workload.config.saving.is_adapter);
    staged.commit();
    write_file(modelfile, for_ollama);
    write_file(card_path, card_text(card, request, result.drift));
    result.files = {path.filename(), modelfile.filename(), card_path.filename()};
}

void write_coreml(const Workload& workload, const WeightSource& weights, const fs::path& to,
                  const ExportRequest& request) {
    if (request.layer && network_of(*workload.model) != nullptr) {
        throw bad_input("{}: --layer applies only to a language model, and this is a graph file",
                        workload.config.recorded.model);
    }
    coreml::export_model(
        *workload.model, weights, to,
        {dtype_named(request.dtype).value_or(DType::F32), workload.config.recorded.seq.value_or(0), request.layer});
}

} // namespace

ExportResult export_job(const RunOptions& options, ExportRequest request, Monitor& monitor) {
    request.dtype = request.dtype.empty() ? request.dtypes().front() : request.dtype;
    ExportResult result{.path = vacant_destination(request)};
    check_destination(request, result.path);
    check_request(options, request);
    const bool of_run = !options.model.empty() && is_run(options.model);
    if (!of_run && !request.checkpoint.empty()) {
        throw bad_input("{}: --checkpoint applies only to a run, and this is none", options.model);
    }
    RunOptions source = of_run ? options_for_run(options, !request.checkpoint.empty()) : options;
    source.device = "cpu";
    source.data.clear();
    source.seq = request.tokens;
    const Workload workload = open_workload(source, monitor);
    ExportOptions how = export_options(workload, request);
    Model& model = *workload.model;
    if (of_run) {
        result.step = join_run(workload, options.model, request.checkpoint, how, monitor);
    } else {
        bind_weights(workload, monitor);
        how.companions = companions_to_save(model.files(), {}, {}, true);
    }
    const WeightSource weights = stoppable(initial_weights(model, source.seed, workload.config.plan.sparsity), monitor);
    const std::optional<RunRecord> run = of_run ? std::optional(read_run(options.model)) : std::nullopt;
    const ModelCard card{(request.is_gguf() ? result.path.stem() : result.path.filename()),
                         run ? run->options.model : model.files().name(), request.is_adapter(), run, result.step};
    if (request.is_gguf()) {
        write_gguf_files(workload, weights, how.companions, request, card, result, monitor);
        return result;
    }
    if (request.format == "coreml") {
        write_coreml(workload, weights, result.path, request);
    } else {
        how.check = [&](const fs::path& folder) {
            result.drift = measure_drift(workload, folder, monitor);
            write_file(folder / card_file, card_text(card, request, result.drift));
        };
        export_model(model, weights, result.path, how, monitor);
        warn_of_lost_update(result.drift, request, monitor);
    }
    for (const fs::path& file : list_folder(result.path)) {
        result.files.push_back(file.filename());
    }
    std::ranges::sort(result.files);
    return result;
}

} // namespace vernier
