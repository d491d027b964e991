#include "engine/models/open_model.h"

#include "engine/core/units.h"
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

/// For a model that cannot be opened, as far as that is known without a download. It follows a refusal.
std::string size_of_weights(ModelFiles& files) {
    if (files.has_weights_at_hand()) {
        Index values = 0;
        Index bytes = 0;
        for (const auto& [name, tensor] : files.open_weights().tensors) {
            values += tensor.shape.elements();
            bytes += tensor.bytes;
        }
        return fmt::format(". Its files hold {} parameters in {}", format_count(values), format_bytes(bytes));
    }
    const std::optional<ModelText> index = files.is_lone_config() ? std::nullopt : files.base_file(weights_index_file);
    if (!index) {
        return "";
    }
    const JsonDocument shards = index->json();
    const JsonView bytes = shards.root()["metadata"]["total_size"];
    return bytes ? fmt::format(". Its weights take {}", format_bytes(bytes.integer(0))) : "";
}

} // namespace

std::unique_ptr<Model> open_model(const std::string& name, Monitor& monitor, const std::string& adapter) {
    ModelFiles files(name, monitor, adapter);
    fs::path path = files.config();
    const auto refusing_with_size = [&](const auto& find) {
        try {
            find();
        } catch (const Error& refusal) {
            throw bad_input("{}{}", refusal.what(), size_of_weights(files));
        }
    };
    const GgufFile* gguf = files.gguf();
    if (gguf != nullptr) {
        refusing_with_size([&] { find_gguf_architecture(gguf->metadata.root()["general.architecture"]); });
    }
    JsonDocument config = gguf != nullptr ? config_of(*gguf, monitor) : JsonDocument::load(path);
    if (is_unknown_architecture(config.root())) {
        refusing_with_size([&] { find_architecture(config.root()); });
    }
    if (is_meant_as_graph(config.root())) {
        return std::make_unique<NetworkModel>(std::move(files), std::move(path), std::move(config));
    }
    return std::make_unique<LanguageModel>(std::move(files), std::move(path), std::move(config), monitor);
}

} // namespace vernier
