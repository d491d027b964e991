#pragma once

// The data of a run whose model is a network.

#include "engine/data/run_data.h"
#include "engine/models/model.h"
#include "engine/nn/network/graph_file.h"
#include "engine/nn/network/inference.h"
#include "engine/nn/network/lowering.h"

namespace vernier {

/// A graph file.
class NetworkModel final : public Model {
public:
    NetworkModel(ModelFiles files, fs::path config_path, JsonDocument config);

    [[nodiscard]] std::string_view kind() const override { return "network"; }
    [[nodiscard]] std::vector<ParameterSpec> parameters() const override { return network::parameters_of(shaped_); }
    [[nodiscard]] Graph predict(const BatchShape& shape) const override {
        return network::lower(shaped_, {Purpose::Predict, shape.rows});
    }
    [[nodiscard]] bool mixes_examples() const override { return network::mixes_examples(shaped_); }
    void write_config(const fs::path& folder, DType /*dtype*/) const override {
        write_file(folder / graph_file, network::graph_text(shaped_.network));
    }

    [[nodiscard]] const network::ShapedNetwork& shaped() const { return shaped_; }

private:
    network::ShapedNetwork shaped_;
};

/// Null for any other model.
inline const network::ShapedNetwork* network_of(const Model& model) {
    const auto* network = dynamic_cast<const NetworkModel*>(&model);
    return network != nullptr ? &network->shaped() : nullptr;
}

/// Either path may be empty.
RunData read_example_data(const std::string& training, const std::string& validation,
                          const network::ShapedNetwork& network);

/// For timing: normal floats, and classes that are equally likely.
Dataset random_examples(const network::ShapedNetwork& network, Index count, RandomKey key);

} // namespace vernier
