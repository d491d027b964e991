#include "engine/models/network_model.h"

#include "engine/formats/digest.h"

#include <algorithm>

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

RunData read_example_data(const std::string& training, const std::string& validation,
                          const network::ShapedNetwork& network) {
    RunData data;
    Digest digest;
    for (const auto& [path, rows] : {std::tie(training, data.rows), std::tie(validation, data.validation)}) {
        if (path.empty()) {
            continue;
        }
        const auto examples =
            std::make_shared<const Examples>(open_examples(path, network::schema_of(network, Purpose::Train)));
        rows = Dataset(examples);
        if (count_targets(rows) == 0) {
            throw bad_input("{}: every label is negative, so there is nothing to learn or to measure", path);
        }
        digest.add(examples->digest());
        data.sizes.arrays += examples->bytes();
        data.sizes.rows += rows.size();
    }
    data.digest = digest.finish();
    return data;
}

Dataset random_examples(const network::ShapedNetwork& network, Index count, RandomKey key) {
    const Schema schema = network::schema_of(network, Purpose::Train);
    StoredArrays arrays;
    for (const Field& field : schema.fields) {
        std::vector<Index> extents = field.shape.extents();
        extents.insert(extents.begin(), count);
        const Shape shape(extents);
        const RandomKey own = key.child(field.name);
        const auto values = std::make_shared<std::vector<float>>(shape.elements());
        for (Index i = 0; i < shape.elements(); ++i) {
            (*values)[i] =
                field.classes > 0 ? static_cast<float>(own.below(field.classes, i)) : static_cast<float>(own.normal(i));
        }
        arrays[field.name] = {"random examples", "F32", shape, std::as_bytes(std::span(*values)), values};
    }
    return Dataset(std::make_shared<const Examples>(schema, std::move(arrays)));
}

} // namespace vernier
