#include "engine/tools/export_gguf.h"

#include "engine/formats/gguf_tokenizer.h"
#include "engine/text/chat/for_gguf.h"

#include <nlohmann/json.hpp>

namespace vernier {

GgufPackage::GgufPackage(const Workload& workload, const Companions& companions, bool adapters_alone,
                         const std::string& name, Monitor& monitor)
    : workload_(&workload), adapters_alone_(adapters_alone) {
    const LanguageModel& model = language_model(*workload.model);
    const GgufText text = text_for_gguf(companions, model.config_json(), model.config().vocabulary_size,
                                        model.architecture().gguf.name == "gemma4", monitor);
    prompting_ = text.modelfile;
    Json keys{{"general.name", name}};
    for (const auto& [key, value] : text.keys.root().members()) {
        if (!adapters_alone || key == gguf_template_key) {
            keys[std::string(key)] = value.raw();
        }
    }
    file_ = std::make_unique<GgufExport>(model, adapters_alone, keys);
}

std::string GgufPackage::modelfile(const fs::path& path) const {
    const auto line = [&](std::string_view command, const fs::path& file) {
        const std::string name = file.lexically_relative(path.parent_path());
        if (name.find_first_of("\"\r\n") != std::string::npos) {
            throw bad_input("{}: a Modelfile cannot name a file with a quote or a line end in its name", file.string());
        }
        return fmt::format("{} \"{}{}\"\n", command, name.starts_with("../") ? "" : "./", name);
    };
    if (!adapters_alone_) {
        return line("FROM", path) + prompting_;
    }
    const GgufFile* base = workload_->model->files().gguf();
    return (base != nullptr ? line("FROM", base->path) : "# Name a GGUF file of the base here.\nFROM ./base.gguf\n") +
           line("ADAPTER", path) + prompting_;
}

void require_sound(const Drift& drift, const ExportRequest& request, bool has_adapters) {
    constexpr double least_kept = 0.5;
    const std::string types = !request.policy ? request.dtype : "the policy's types";
    if (!std::isfinite(drift.weights)) {
        throw unmet(
            "{}: not written, because a weight is not finite in {}; choose --dtype bf16, unless the run diverged",
            request.to, types);
    }
    if (const double kept = drift.kept.value_or(1); kept < least_kept && !request.forces) {
        throw unmet(
            "{}: not written, because rounding to {} would keep only {:.0f}% of the fine-tune: its changes are smaller "
            "than the steps between the weights. {} --dtype keeps it; --force writes this anyway",
            request.to, types, 100 * kept, has_adapters ? "--format gguf-adapter or a wider" : "A wider");
    }
}

} // namespace vernier
