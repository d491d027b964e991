#include "engine/models/export.h"

#include "engine/core/monitor.h"
#include "engine/formats/digest.h"
#include "engine/models/language_model.h"
#include "engine/models/peft.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

/// PEFT gives each module that it saves a tensor of its own.
void repeat_tied_head(const LanguageModel& model, std::vector<TensorToWrite>& tensors) {
    const auto name_of_weight = [&](std::string_view module) {
        return peft_tensor_name(model.architecture(), model.config(), fmt::format("{}.weight", module));
    };
    const auto embedding =
        std::ranges::find(tensors, name_of_weight(model.config().embedding_module()), &TensorToWrite::name);
    if (model.config().tied_head && embedding != tensors.end()) {
        TensorToWrite head = *embedding;
        head.name = name_of_weight(DecoderConfig::head);
        tensors.push_back(std::move(head));
    }
}

void add_untouched(const StoredTensors& stored, std::vector<TensorToWrite>& tensors) {
    for (const auto& [name, tensor] : stored) {
        const auto copy = [&from = tensor](File& file) {
            std::vector<std::byte> block;
            for (Index done = 0; done < from.bytes; done += block_elements) {
                block.resize(std::min(block_elements, from.bytes - done));
                from.file->read_at(from.offset + done, block);
                file.write(block);
            }
        };
        tensors.push_back({name, {tensor.dtype.value_or(DType::F32), tensor.shape}, copy, &tensor});
    }
}

/// The parameters that one format holds, and their values.
class Exporter {
public:
    Exporter(const Model& model, const WeightSource& weights, ExportFormat format, Monitor& monitor)
        : model_(&model),
          language_(dynamic_cast<const LanguageModel*>(&model)),
          monitor_(&monitor),
          is_peft_(format == ExportFormat::Peft),
          weights_(is_peft_ ? weights : model.merged(weights)),
          parameters_(model.parameters()) {
        std::erase_if(parameters_,
                      [&](const ParameterSpec& spec) { return is_peft_ ? !spec.is_in_adapter() : spec.is_adapter; });
    }

    /// The name of the first parameter that is not finite once it is stored as `dtype`.
    [[nodiscard]] std::optional<std::string> find_non_finite(DType dtype) const {
        Meter meter = meter_for("check weights", dtype);
        for (const ParameterSpec& spec : parameters_) {
            const TensorType type{dtype, spec.shape};
            if (!is_finite(weights_(spec), type)) {
                return spec.name;
            }
            meter.advance(type.bytes());
        }
        return std::nullopt;
    }

    void write(const fs::path& folder, DType dtype, const ExportOptions& options) const {
        Meter meter = meter_for(is_peft_ ? "save adapter" : "save model", dtype);
        std::vector<TensorToWrite> tensors;
        for (const ParameterSpec& spec : parameters_) {
            const TensorType type{dtype, spec.shape};
            const auto write_tensor = [this, &spec, &meter, type](File& file) {
                visit_blocks(weights_(spec), type, [&](std::span<const std::byte> bytes) { file.write(bytes); });
                meter.advance(type.bytes());
            };
            tensors.push_back({stored_name(spec), type, write_tensor});
        }
        if (is_peft_) {
            const LanguageModel& model = language_model(*model_);
            repeat_tied_head(model, tensors);
            write_safetensors_file(folder / adapter_weights_file, tensors);
            write_file(folder / adapter_config_file,
                       peft_config_text(model.architecture(), model.config(),
                                        options.base.empty() ? model_->files().name() : options.base));
        } else {
            if (language_ != nullptr) {
                add_untouched(language_->nest().others, tensors);
            }
            write_safetensors(folder, tensors, options.shard_bytes);
            model_->write_config(folder, dtype);
        }
    }

private:
    [[nodiscard]] std::string stored_name(const ParameterSpec& spec) const {
        if (language_ == nullptr) {
            return spec.name;
        }
        return is_peft_ ? peft_tensor_name(language_->architecture(), language_->config(), spec.name)
                        : language_->nest().name_of(spec);
    }

    [[nodiscard]] Meter meter_for(std::string_view stage, DType dtype) const {
        return {*monitor_, stage, Progress::Unit::Bytes, count_elements(parameters_) * size_of(dtype)};
    }

    const Model* model_;
    const LanguageModel* language_; ///< Null for a graph file.
    Monitor* monitor_;
    bool is_peft_;
    WeightSource weights_;
    std::vector<ParameterSpec> parameters_;
};

/// No loss has seen the last update, or the rounding to a narrow type, so the weights themselves are checked.
DType safe_dtype(const Exporter& exporter, const ExportOptions& options, const fs::path& folder, Monitor& monitor) {
    const std::optional<std::string> name = exporter.find_non_finite(options.dtype);
    if (!name) {
        return options.dtype;
    }
    if (const std::optional<std::string> broken = exporter.find_non_finite(DType::F32)) {
        throw unmet("{}: not saved, because the run diverged: {} is not finite", folder.string(), *broken);
    }
    const std::string cause = fmt::format("{} overflows {}", *name, name_of(options.dtype));
    if (!options.may_widen) {
        throw unmet("{}: not saved, because {}; choose a wider dtype", folder.string(), cause);
    }
    monitor.warn(fmt::format("{}: saving as fp32, because {}", folder.string(), cause));
    return DType::F32;
}

std::string digest_of(const fs::path& path) {
    return is_folder(path) ? "" : Digest().add(File(path, File::Mode::Read)).finish();
}

/// Of a saved model, only the weights are surely Vernier's. The rest stays, under another name if its own is taken.
void carry_over(const fs::path& old, const fs::path& successor, Monitor& monitor) {
    const bool is_adapter = path_exists(successor / adapter_weights_file);
    std::vector<fs::path> rivals;
    for (const fs::path& path : list_folder(old)) {
        const fs::path place = successor / path.filename();
        if (is_weights_file(path.filename()) && (path.filename() == adapter_weights_file) == is_adapter) {
            continue;
        }
        if (!is_taken(place)) {
            link_or_copy(path, place);
        } else if (digest_of(path) != digest_of(place)) {
            rivals.push_back(path);
        }
    }
    for (const fs::path& path : rivals) {
        const fs::path aside = unused_name(successor / (path.filename().string() + ".previous"));
        link_or_copy(path, aside);
        monitor.warn(
            fmt::format("{}: the new one differs, so this is kept as {}", path.string(), aside.filename().string()));
    }
}

} // namespace

void export_model(const Model& model, const WeightSource& weights, const fs::path& folder, const ExportOptions& options,
                  Monitor& monitor) {
    const Exporter exporter(model, weights, options.format, monitor);
    const DType dtype = safe_dtype(exporter, options, folder, monitor);
    Staged staged(folder);
    make_folders(staged.path());
    exporter.write(staged.path(), dtype, options);
    for (const auto& [name, content] : options.companions) {
        write_file(staged.path() / name, content);
    }
    if (options.check) {
        options.check(staged.path());
    }
    try {
        if (options.may_replace) {
            carry_over(folder, staged.path(), monitor);
            staged.replace();
        } else {
            staged.commit();
        }
    } catch (const Error& error) {
        const fs::path kept = staged.path();
        staged.keep();
        throw unmet("{}; the model is in {} instead", error.what(), kept.string());
    }
}

} // namespace vernier
