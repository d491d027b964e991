#include "engine/jobs/training/run_inputs.h"

#include "engine/io/digest.h"
#include "engine/io/format_version.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr const char* inputs_file = "inputs.json";
constexpr Index inputs_version = 1;

} // namespace

void RunInputs::save(const fs::path& run) const {
    const Json file{{"format", "vernier-inputs"},
                    {"version", inputs_version},
                    {"data", data_digest},
                    {"model", model_digest},
                    {"files", companions}};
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
    for (const auto& [name, content] : root["files"].members()) {
        if (!is_companion(name)) {
            throw content.error("this is not the name of a tokenizer's, a template's or a generation file");
        }
        inputs.companions.emplace(name, content.text());
    }
    return inputs;
}

void RunInputs::require_same_data(const Job& job) const {
    if (job.all_data().digest != data_digest) {
        const JobOptions& options = job.options();
        if (!options.seq) { // A network has no tokenizer.
            throw bad_input("{}: the data has changed since the run began. Put it back, or begin a new run",
                            options.data);
        }
        throw bad_input("{}: the data has changed since the run began: with this tokenizer and template{} it gives "
                        "other rows. Put it back, name a copy of the original with --data, or begin a new run",
                        options.data, options.val_data.empty() ? "" : ", and --val-data,");
    }
}

void RunInputs::require_same_model(Job& job) const {
    if (vernier::model_digest(job) != model_digest) {
        throw bad_input("{}: the model's config or its frozen weights have changed since the run began",
                        job.options().model);
    }
}

std::string model_digest(Job& job) {
    Model& model = job.model();
    model.bind_weights();
    const Frozen frozen = job.frozen();
    Digest digest;
    digest.add(to_text(model.config_json().raw()));
    for (const ParameterSpec& spec : model.parameters()) {
        const auto stored = model.weights().find(spec.name);
        if (stored != model.weights().end() && !spec.is_adapter && (spec.is_buffer || frozen.contains(spec.name))) {
            digest.add(*stored->second.file, stored->second.offset, stored->second.bytes);
        }
    }
    return digest.finish();
}

} // namespace vernier
