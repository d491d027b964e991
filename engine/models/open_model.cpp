#include "engine/models/open_model.h"

namespace vernier {
namespace {

/// A graph file whose `format` is wrong should be told so, and not that it lacks a `model_type`.
bool is_meant_as_graph(const JsonView& root) {
    return network::is_graph(root) || (!root["model_type"] && root["steps"].is_array());
}

} // namespace

std::unique_ptr<Model> open_model(const std::string& name, Monitor& monitor, const std::string& adapter) {
    ModelFiles files(name, monitor, adapter);
    fs::path path = files.config();
    JsonDocument config = JsonDocument::load(path);
    if (is_meant_as_graph(config.root())) {
        return std::make_unique<NetworkModel>(std::move(files), std::move(path), std::move(config));
    }
    return std::make_unique<LanguageModel>(std::move(files), std::move(path), std::move(config), monitor);
}

} // namespace vernier
