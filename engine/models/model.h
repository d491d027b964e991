#pragma once

#include "engine/io/model_files.h"
#include "engine/models/decoder.h"
#include "engine/models/families.h"

namespace vernier {

/// A Hugging Face model, opened: its configuration, and on request the tensors that hold its weights.
class Model {
public:
    /// Reads only the configuration. `name` is a folder, a lone config.json or a hub name.
    Model(std::string name, Monitor& monitor);

    [[nodiscard]] ModelFiles& files() { return files_; }
    [[nodiscard]] const ModelFiles& files() const { return files_; }
    [[nodiscard]] const Family& family() const { return *family_; }
    [[nodiscard]] const DecoderConfig& config() const { return config_; }
    [[nodiscard]] const fs::path& config_path() const { return config_path_; }
    [[nodiscard]] JsonView config_json() const { return document_.root(); }
    [[nodiscard]] const std::vector<Setting>& settings() const { return settings_; }
    /// A tied head counts once.
    [[nodiscard]] Index parameter_count() const;

    /// Finds each parameter's tensor, downloading the files if need be, and accounts for every other tensor in them.
    /// A stored head that differs from the embedding unties the model, so call this before building a graph.
    /// A lone config has nothing to bind.
    void bind_weights();
    /// By parameter name. Empty until they are bound.
    [[nodiscard]] const StoredTensors& weights() const { return weights_; }

private:
    void settle_tied_head(StoredTensors& stored);
    [[nodiscard]] StoredTensor take(StoredTensors& stored, const ParameterSpec& parameter,
                                    const std::string& source) const;

    Monitor* monitor_;
    ModelFiles files_;
    fs::path config_path_;
    JsonDocument document_;
    const Family* family_;
    std::vector<Setting> settings_;
    DecoderConfig config_;
    StoredTensors weights_;
};

} // namespace vernier
