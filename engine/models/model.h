#pragma once

#include "engine/data/micro_batch.h"
#include "engine/formats/json.h"
#include "engine/formats/safetensors.h"
#include "engine/graph/graph.h"
#include "engine/graph/parameter_spec.h"
#include "engine/hub/model_files.h"
#include "engine/runtime/transfer.h"

namespace vernier {

/// Gives the elements of any parameter of a model. What it was made from must outlive it.
using WeightSource = std::function<BlockSource(const ParameterSpec&)>;

/// What maps inputs to predictions: its configuration, and on request the tensors that hold its weights. It is a
/// LanguageModel or a NetworkModel, and open_model() makes one.
class Model {
public:
    virtual ~Model() = default;
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;

    /// Its architecture's name, or "network".
    [[nodiscard]] virtual std::string_view kind() const = 0;
    /// In the graph's order.
    [[nodiscard]] virtual std::vector<ParameterSpec> parameters() const = 0;
    /// The graph of its logits, or of a network's outputs.
    [[nodiscard]] virtual Graph predict(const BatchShape& shape) const = 0;
    /// Whether its result for one example depends on the others in the batch, as a batch norm's does.
    [[nodiscard]] virtual bool mixes_examples() const { return false; }
    /// With each adapter's product added to its layer's weight.
    [[nodiscard]] virtual WeightSource merged(WeightSource weights) const { return weights; }
    /// With the parameters that no file holds as they are used, since they follow from others.
    [[nodiscard]] virtual WeightSource completed(WeightSource stored) const { return stored; }
    /// Writes what describes it, beside weights of this type.
    virtual void write_config(const fs::path& folder, DType dtype) const = 0;

    [[nodiscard]] ModelFiles& files() { return files_; }
    [[nodiscard]] const ModelFiles& files() const { return files_; }
    [[nodiscard]] const fs::path& config_path() const { return config_path_; }
    [[nodiscard]] JsonView config_json() const { return document_.root(); }
    /// A tied head counts once, and adapters not at all.
    [[nodiscard]] Index parameter_count() const;

    /// Finds each parameter's tensor, downloading the files if need be, and accounts for every other tensor in them.
    /// A stored head that differs from the embedding unties the model, so call this before building a graph.
    /// A lone config has nothing to bind.
    void bind_weights();
    /// Has parameters take their values from these, by name, or from their masters if those are among them.
    void replace_weights(const StoredTensors& trained);
    /// By parameter name. A parameter that is not among them once they are bound is random.
    [[nodiscard]] const StoredTensors& weights() const { return weights_; }

    /// For some matrices, what an error in each input's weights costs. They are quantised by that.
    std::map<std::string, std::vector<float>> importance;
    /// What the names of its parameters begin with in a plan, where it is a guest in another model's: "teacher."
    std::string scope;

protected:
    Model(ModelFiles files, fs::path config_path, JsonDocument config);

    /// A checkpoint's tensors under the graph's names, without those that are no parameters.
    [[nodiscard]] virtual StoredTensors as_parameters(const StoredTensors& stored) { return stored; }
    /// Accounts for every tensor, as one of the adapters' parameters or as one of the others.
    void bind(StoredTensors stored, bool adapters, const std::string& source);

private:
    [[nodiscard]] StoredTensor take(StoredTensors& stored, const ParameterSpec& parameter,
                                    const std::string& source) const;

    ModelFiles files_;
    fs::path config_path_;
    JsonDocument document_;
    StoredTensors weights_;
    bool is_bound_ = false;
};

} // namespace vernier
