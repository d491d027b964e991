#include "engine/tools/export.h"

#include "engine/core/strings.h"
#include "engine/formats/run_layout.h"
#include "engine/models/coreml/export.h"
#include "engine/models/export.h"
#include "engine/models/open_model.h"
#include "engine/results/checkpoint.h"
#include "engine/text/chat/companions.h"
#include "engine/train/open_workload.h"
#include "engine/train/resume.h"
#include "engine/train/run_inputs.h"

#include <algorithm>
#include <array>

namespace vernier {
namespace {

fs::path vacant_destination(const std::string& to) {
    if (to.empty()) {
        throw bad_input("--to is required: name a new folder for the export");
    }
    const fs::path path = fs::path(to).has_filename() ? fs::path(to) : fs::path(to).parent_path();
    if (path_exists(path) && (!is_folder(path) || !list_folder(path).empty())) {
        throw bad_input("{}: this exists, and an export replaces nothing; choose another --to", to);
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
        options.lora = run.lora;
        options.lora_alpha = run.lora_alpha;
        options.lora_dropout = run.lora_dropout;
        options.lora_targets = run.lora_targets;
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

ExportOptions export_options(const Workload& workload, const ExportRequest& request) {
    const RunOptions& options = workload.config.recorded;
    const bool is_peft = request.format == "peft";
    if (is_peft && !options.lora) {
        throw bad_input("{}: there is no adapter to export; --format peft is for a run with --lora, or with --adapter",
                        options.model);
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

void check_request(const RunOptions& options, const ExportRequest& request, const fs::path& to) {
    constexpr std::array of_files{".gguf", ".ggml", ".safetensors", ".bin", ".pt", ".pth",
                                  ".ckpt", ".onnx", ".zip",         ".tar", ".gz"};
    if (const std::string extension = lowercase(to.extension().string()); std::ranges::count(of_files, extension) > 0) {
        throw bad_input("{}: Vernier writes no {} file, but a folder; name one{}", request.to, extension,
                        extension == ".gguf" ? ", and give that to llama.cpp's convert_hf_to_gguf.py" : "");
    }
    if (request.format != "coreml") {
        if (request.tokens || request.layer) {
            throw bad_input("--seq and --layer apply only with --format coreml");
        }
        if (to.extension() == ".mlpackage") {
            throw bad_input("{}: this names a Core ML package; add --format coreml", request.to);
        }
    } else if (to.extension() != ".mlpackage") {
        throw bad_input("{}: Core ML opens only a folder whose name ends in .mlpackage", request.to);
    } else if (request.dtype == "bf16") {
        throw bad_input("Core ML has no bf16; choose --dtype fp16, which the Neural Engine needs, or fp32");
    } else if (options.shard_size != RunOptions{}.shard_size) {
        throw bad_input("--shard-size applies only with --format hf");
    }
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

ExportResult export_job(const RunOptions& options, const ExportRequest& request, Monitor& monitor) {
    ExportResult result{.path = vacant_destination(request.to)};
    check_request(options, request, result.path);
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
    if (request.format == "coreml") {
        write_coreml(workload, weights, result.path, request);
    } else {
        how.check = [&](const fs::path& folder) { result.drift = measure_drift(workload, folder, monitor); };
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
