#include "engine/models/model.h"

#include "engine/core/strings.h"

#include <algorithm>

namespace vernier {

Model::Model(ModelFiles files, fs::path config_path, JsonDocument config)
    : files_(std::move(files)), config_path_(std::move(config_path)), document_(std::move(config)) {}

Index Model::parameter_count() const {
    std::vector<ParameterSpec> counted = parameters();
    std::erase_if(counted, [](const ParameterSpec& spec) { return spec.is_buffer || spec.is_adapter; });
    return count_elements(counted);
}

void Model::bind_weights() {
    if (files_.is_lone_config() || is_bound_) {
        return;
    }
    const OpenedWeights opened = files_.open_weights();
    bind(as_parameters(opened.tensors), false, opened.source.string());
    is_bound_ = true;
}

void Model::bind(StoredTensors stored, bool adapters, const std::string& source) {
    StoredTensors bound;
    for (const ParameterSpec& parameter : parameters()) {
        if (const auto origin = bound.find(parameter.starts_as); !adapters && origin != bound.end()) {
            stored.emplace(parameter.name, origin->second);
        }
        if (adapters ? parameter.is_in_adapter() : !parameter.is_adapter) {
            bound.emplace(parameter.name, take(stored, parameter, source));
        }
    }
    if (!stored.empty()) {
        const auto& [name, tensor] = *stored.begin();
        throw bad_input("{}: tensor {} has no place in {}{}", tensor.file->path().string(), excerpt(name),
                        adapters ? "an adapter of this model's linear layers"
                                 : fmt::format("the model that {} describes", config_path_.filename().string()),
                        stored.size() > 1 ? fmt::format(", nor have {} more", stored.size() - 1) : "");
    }
    weights_.merge(bound); // What an adapter has saved is there already, and stays.
}

void Model::replace_weights(const StoredTensors& trained) {
    bind_weights();
    for (const ParameterSpec& parameter : parameters()) {
        const auto master = trained.find(parameter.name + suffix::master);
        if (const auto found = master != trained.end() ? master : trained.find(parameter.name);
            found != trained.end()) {
            StoredTensors one{{parameter.name, found->second}};
            weights_.insert_or_assign(parameter.name, take(one, parameter, found->second.file->path().string()));
        }
    }
}

StoredTensor Model::take(StoredTensors& stored, const ParameterSpec& parameter, const std::string& source) const {
    auto entry = stored.extract(parameter.name);
    if (!entry) {
        throw bad_input("{}: tensor {} is missing", source, parameter.name);
    }
    const StoredTensor& tensor = entry.mapped();
    const bool lacks_added_rows = parameter.added_rows > 0 &&
                                  tensor.shape == Shape{parameter.shape[0] - parameter.added_rows, parameter.shape[1]};
    if (tensor.shape != parameter.shape && !lacks_added_rows) {
        throw bad_input("{}: tensor {} has shape {}, but {} implies {}", tensor.file->path().string(), parameter.name,
                        to_string(tensor.shape),
                        parameter.is_adapter
                            ? fmt::format("{} with this base", is_gguf(source) ? "its rank" : adapter_config_file)
                            : config_path_.filename().string(),
                        to_string(parameter.shape));
    }
    if (!tensor.dtype || !is_float(*tensor.dtype)) {
        throw bad_input("{}: tensor {} has dtype {}; weights must be F64, F32, F16 or BF16",
                        tensor.file->path().string(), parameter.name, tensor.dtype_name);
    }
    return tensor;
}

} // namespace vernier
