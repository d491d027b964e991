#pragma once

#include "engine/hub/model_files.h"
#include "engine/models/decoder.h"
#include "engine/models/families.h"
#include "engine/nn/network/shapes.h"

namespace vernier {

/// A Hugging Face model or a network, opened: its configuration, and on request the tensors that hold its weights.
class Model {
public:
    /// Reads only the configuration, and the header of an adapter. The names are as ModelFiles takes them.
    Model(const std::string& name, Monitor& monitor, const std::string& adapter = "");

    [[nodiscard]] ModelFiles& files() { return files_; }
    [[nodiscard]] const ModelFiles& files() const { return files_; }
    /// Null for a language model.
    [[nodiscard]] const network::ShapedNetwork* network() const { return network_.get(); }
    // These two throw an Error for a network.
    [[nodiscard]] const Family& family() const;
    [[nodiscard]] const DecoderConfig& config() const;
    /// That of its family, or "network".
    [[nodiscard]] std::string_view kind() const { return network_ ? "network" : family_->name; }
    /// In the graph's order.
    [[nodiscard]] std::vector<ParameterSpec> parameters() const;
    [[nodiscard]] const fs::path& config_path() const { return config_path_; }
    [[nodiscard]] JsonView config_json() const { return document_.root(); }
    [[nodiscard]] const std::vector<Setting>& settings() const { return settings_; }
    /// A tied head counts once, and adapters not at all.
    [[nodiscard]] Index parameter_count() const;
    /// Those of its adapters that have no tensors start as PEFT's do.
    void set_lora(Lora lora) { config_.lora = std::move(lora); }

    /// Finds each parameter's tensor, downloading the files if need be, and accounts for every other tensor in them.
    /// A stored head that differs from the embedding unties the model, so call this before building a graph.
    /// A lone config has nothing to bind.
    void bind_weights();
    /// Has parameters take their values from these, by name, or from their masters if those are among them.
    void replace_weights(const StoredTensors& trained);
    /// By parameter name. A parameter that is not among them once they are bound is random.
    [[nodiscard]] const StoredTensors& weights() const { return weights_; }

private:
    void read_language_model();
    void require_language_model() const;
    void read_adapter(Repository& adapter);
    /// Accounts for every tensor, as one of the adapters' parameters or as one of the others.
    void bind(StoredTensors stored, bool adapters, const std::string& source);
    void settle_tied_head(StoredTensors& stored);
    [[nodiscard]] StoredTensor take(StoredTensors& stored, const ParameterSpec& parameter,
                                    const std::string& source) const;

    Monitor* monitor_;
    ModelFiles files_;
    fs::path config_path_;
    JsonDocument document_;
    std::shared_ptr<const network::ShapedNetwork> network_;
    const Family* family_ = nullptr;
    std::vector<Setting> settings_;
    DecoderConfig config_;
    StoredTensors weights_;
    bool is_bound_ = false;
};

} // namespace vernier
