#include "engine/jobs/data/example_data.h"

#include "engine/formats/digest.h"
#include "engine/jobs/option_subsets.h"
#include "engine/nn/network/lowering.h"

#include <algorithm>

namespace vernier {

void refuse_idle_options(const JobOptions& options, const network::ShapedNetwork& network) {
    if (options.dropout.value_or(0) > 0 &&
        std::ranges::count(network.network.steps(), "dropout", &network::Step::verb) == 0) {
        throw bad_input("{}: --dropout replaces the rates of a network's dropouts, and this one has none",
                        options.model);
    }
    for (const OptionSpec& spec : option_table()) {
        if (is_for_text(spec) && spec.text(options) != spec.text({})) {
            throw bad_input("{}: {} applies only to a language model, and this is a graph file", options.model,
                            spec.flag());
        }
    }
}

JobData read_example_data(JobOptions& options, const network::ShapedNetwork& network) {
    JobData data;
    Digest digest;
    for (const auto& [path, rows] : {std::tie(options.data, data.rows), std::tie(options.val_data, data.held_out)}) {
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
        path = with_absolute_paths(path);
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
