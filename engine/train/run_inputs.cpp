#include "engine/train/run_inputs.h"

#include "engine/core/monitor.h"
#include "engine/formats/digest.h"
#include "engine/formats/format_version.h"
#include "engine/formats/run_layout.h"
#include "engine/planner/adaptation.h"
#include "engine/runtime/transfer.h"
#include "engine/text/chat/companions.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr Index inputs_version = 1;

/// Null if there is none.
const Model* standard_of(const Workload& workload) {
    return workload.objective->reference() != nullptr ? workload.model.get() : workload.objective->teacher();
}

std::string standard_digest_of(const Workload& workload) {
    return standard_of(workload) != nullptr ? sample_of_weights(*standard_of(workload)) : "";
}

} // namespace

RunInputs RunInputs::of(const Workload& workload) {
    const RunData& data = workload.data;
    return {data.digest,
            vernier::model_digest(workload),
            data.companions,
            data.has_conversations,
            present_reading,
            workload.config.batch.ragged,
            standard_digest_of(workload)};
}

void RunInputs::save(const fs::path& run) const {
    Json file{{"format", inputs_format}, {"version", inputs_version}, {"data", data_digest},
              {"model", model_digest},   {"files", companions},       {"conversations", has_conversations},
              {"reading", reading}};
    if (!standard_digest.empty()) {
        file["standard"] = standard_digest;
    }
    if (lengths) {
        file["lengths"] = {{"longest", lengths->longest},           {"largest_batch", lengths->largest_batch},
                           {"usual_batch", lengths->usual_batch},   {"mean_tokens", lengths->mean_tokens},
                           {"mean_targets", lengths->mean_targets}, {"record_tokens", lengths->record_tokens}};
    }
    write_file(run / inputs_file, to_text(file, 2) + "\n");
}

std::optional<RunInputs> RunInputs::load(const fs::path& run) {
    if (!path_exists(run / inputs_file)) {
        return std::nullopt;
    }
    const JsonDocument document = JsonDocument::load(run / inputs_file);
    const JsonView root = document.root();
    refuse_newer_version(root["version"], inputs_version);
    RunInputs inputs{root["data"].text(), root["model"].text()};
    inputs.reading = root["reading"] ? root["reading"].integer(1) : 1;
    inputs.standard_digest = root["standard"].text_or("");
    inputs.has_conversations = root["conversations"].boolean_or(true);
    if (const JsonView sizes = root["lengths"]) {
        inputs.lengths = {sizes["longest"].integer(1),     sizes["largest_batch"].integer(1),
                          sizes["usual_batch"].integer(1), sizes["mean_tokens"].number(),
                          sizes["mean_targets"].number(),  sizes["record_tokens"].integer(1)};
    }
    for (const auto& [name, content] : root["files"].members()) {
        if (!is_companion(name)) {
            throw content.error("this is not the name of a tokenizer's, a template's or a generation file");
        }
        inputs.companions.emplace(name, content.text());
    }
    return inputs;
}

bool RunInputs::is_read_otherwise(const Workload& workload, const fs::path& file) const {
    const RunData& data = workload.data;
    return data.digest != data_digest && reading < present_reading && !data.is_read_as_first &&
           fs::path(workload.config.recorded.data).filename() == file.filename();
}

RunInputs RunInputs::for_data_of(const Workload& workload, const fs::path& file, Monitor& monitor) const {
    const RunData& data = workload.data;
    const RunOptions& options = workload.config.recorded;
    if (is_read_otherwise(workload, file)) {
        monitor.warn(fmt::format("{}: it now gives other tokens than when the run began. Unless the file has changed, "
                                 "that is because this release reads it better; the run goes on with the new ones",
                                 options.data));
    } else if (data.digest != data_digest) {
        if (!options.seq) { // A network has no tokenizer.
            throw bad_input("{}: the data has changed since the run began. Put it back, or begin a new run",
                            options.data);
        }
        throw bad_input("{}: the data has changed since the run began: with this tokenizer and template{} it gives "
                        "other rows. Put it back, name a copy of the original with --data, or begin a new run",
                        options.data, options.val_data.empty() ? "" : ", and --val-data,");
    }
    return {data.digest,     model_digest,
            data.companions, data.has_conversations,
            present_reading, workload.config.batch.ragged,
            standard_digest};
}

void RunInputs::require_same_model(const Workload& workload) const {
    if (vernier::model_digest(workload) != model_digest) {
        throw bad_input("{}: the model's config or its frozen weights have changed since the run began",
                        workload.config.recorded.model);
    }
    if (standard_of(workload) != nullptr && standard_digest_of(workload) != standard_digest) {
        throw bad_input("{}: the run measures against these weights, and they have changed since it began",
                        standard_of(workload)->files().name());
    }
}

Companions RunInputs::companions_to_save(ModelFiles& files, const RunOptions& run) const {
    // Ready ids were made by some other tokenizer than Vernier's.
    const bool was_tokenized = !companions.empty() || reading < present_reading || !files.added_tokens.empty();
    return vernier::companions_to_save(files, companions,
                                       has_conversations ? ChatDefaults{run.system, run.template_var} : ChatDefaults{},
                                       was_tokenized);
}

void require_finite_weights(const Model& model, Monitor& monitor) {
    Meter meter(monitor, "check weights", Progress::Unit::Bytes,
                count_elements(model.parameters()) * size_of(DType::F32));
    for (const auto& [name, tensor] : model.weights()) {
        monitor.throw_if_stopped();
        const TensorType type{DType::F32, tensor.shape};
        const auto is_damaged = [](const StoredTensor& part) {
            return !is_finite(std::bind_front(&StoredTensor::read, &part), {DType::F32, part.shape});
        };
        if (const auto part = std::ranges::find_if(tensor.in_files(), is_damaged); part != tensor.in_files().end()) {
            throw bad_input(
                "{}: tensor {} holds NaN or infinity, so the file is damaged, or is from a run that diverged",
                part->file->path().string(), name);
        }
        meter.advance(type.bytes());
    }
}

std::string sample_of_weights(const Model& model) {
    constexpr Index sample_bytes = 256;
    Digest digest;
    for (const auto& [name, tensor] : model.weights()) {
        for (const StoredTensor& part : tensor.in_files()) {
            digest.add(*part.file, part.offset, std::min(part.bytes, sample_bytes));
        }
    }
    return digest.finish();
}

std::string model_digest(const Workload& workload) {
    Model& model = *workload.model;
    model.bind_weights();
    const Frozen frozen = frozen_parameters(workload.config.plan, model, true, workload.objective->teacher());
    Digest digest;
    const GgufFile* gguf = model.files().gguf(); // The config that is made of it may change with a release.
    digest.add(to_text((gguf != nullptr ? gguf->metadata.root() : model.config_json()).raw()));
    for (const ParameterSpec& spec : model.parameters()) {
        const auto stored = model.weights().find(spec.name);
        if (stored != model.weights().end() && !spec.is_adapter && (spec.is_buffer || frozen.contains(spec.name))) {
            for (const StoredTensor& part : stored->second.in_files()) {
                digest.add(*part.file, part.offset, part.bytes);
            }
        }
    }
    return digest.finish();
}

} // namespace vernier
