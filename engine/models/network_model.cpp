#include "engine/models/network_model.h"

namespace vernier {

NetworkModel::NetworkModel(ModelFiles files, fs::path config_path, JsonDocument config)
    : Model(std::move(files), std::move(config_path), std::move(config)) {
    network::Network written = network::read_graph(config_json());
    try {
        shaped_ = network::infer_shapes(std::move(written));
        (void)count_elements(network::parameters_of(shaped_)); // Which checks how each weight starts.
    } catch (const Error& error) {
        throw error.at(this->config_path().string());
    }
}

} // namespace vernier
