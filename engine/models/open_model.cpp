#include "engine/models/open_model.h"

#include "engine/models/gguf/keys.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

/// A graph file whose `format` is wrong should be told so, and not that it lacks a `model_type`.
bool is_meant_as_graph(const JsonView& root) {
    return network::is_graph(root) || (!root["model_type"] && root["steps"].is_array());
}

JsonDocument config_of(const GgufFile& file, Monitor& monitor) {
    GgufKeys keys(file);
    Json config = config_from_gguf(keys, file.metadata.root());
    for (const JsonView& value : keys.unread()) {
        monitor.warn(value.error("not applied, because Vernier does not know it for this architecture").what());
    }
    return JsonDocument::of(std::move(config), file.path.string());
}

} // namespace

std::unique_ptr<Model> open_model(const std::string& name, Monitor& monitor, const std::string& adapter) {
    ModelFiles files(name, monitor, adapter);
    fs::path path = files.config();
    JsonDocument config = files.gguf() != nullptr ? config_of(*files.gguf(), monitor) : JsonDocument::load(path);
    if (is_meant_as_graph(config.root())) {
        return std::make_unique<NetworkModel>(std::move(files), std::move(path), std::move(config));
    }
    return std::make_unique<LanguageModel>(std::move(files), std::move(path), std::move(config), monitor);
}

} // namespace vernier
