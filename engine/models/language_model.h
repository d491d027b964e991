#pragma once

#include "engine/models/architecture.h"
#include "engine/models/model.h"
#include "engine/models/tensor_names.h"
#include "engine/nn/decoder.h"

namespace vernier {

/// A Hugging Face model, with or without adapters.
class LanguageModel final : public Model {
public:
    /// Reads only the configuration, and the header of an adapter.
    LanguageModel(ModelFiles files, fs::path config_path, JsonDocument config, Monitor& monitor);

    [[nodiscard]] std::string_view kind() const override { return architecture_->name; }
    [[nodiscard]] std::vector<ParameterSpec> parameters() const override { return decoder_parameters(config_); }
    [[nodiscard]] Graph predict(const BatchShape& shape) const override {
        return build_logits(config_, {.shape = shape}).graph;
    }
    [[nodiscard]] WeightSource merged(WeightSource weights) const override;
    [[nodiscard]] WeightSource completed(WeightSource stored) const override;
    void write_config(const fs::path& folder, DType dtype) const override;

    [[nodiscard]] const Architecture& architecture() const { return *architecture_; }
    [[nodiscard]] const DecoderConfig& config() const { return config_; }
    /// Empty unless its weights are bound, and lie beside those of towers that see or hear.
    [[nodiscard]] const Nest& nest() const { return nest_; }
    [[nodiscard]] const std::vector<Setting>& settings() const { return settings_; }
    /// Those of its adapters that have no tensors start as PEFT's do. As there, a tied head and its embedding part if
    /// only one of them is saved.
    void set_lora(Lora lora);
    /// Gives each table a row for every id below `tokens`. A new row starts as the mean of its pieces' rows, or else of
    /// all.
    void grow_vocabulary(Index tokens, std::map<Index, std::vector<std::int32_t>> pieces = {});

private:
    [[nodiscard]] StoredTensors as_parameters(const StoredTensors& stored) override;
    void read_adapter(Repository& adapter);
    void read_adapter(const GgufFile& adapter);
    void read_saved_modules(const JsonView& settings, StoredTensors& stored, Lora& lora);
    void read_token_rows(const JsonView& settings, const StoredTensors& stored, Lora& lora);
    void bind_adapter(Lora lora, StoredTensors stored, const std::string& source);
    void settle_tied_head(StoredTensors& stored);

    Monitor* monitor_;
    const Architecture* architecture_;
    std::vector<Setting> settings_;
    DecoderConfig config_;
    Nest nest_;
};

/// Of the whole of a config.json. It records each value in `settings`.
DecoderConfig read_config(const Architecture& architecture, const JsonView& root, std::vector<Setting>& settings);

/// For what only a language model can do. Throws an Error if the model is none.
const LanguageModel& language_model(const Model& model);

} // namespace vernier
