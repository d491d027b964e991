#include "engine/hub/model_files.h"
#include "engine/library/options.h"
#include "engine/nn/network/lowering.h"
#include "engine/nn/network/net_data.h"
#include "engine/options/option_subsets.h"
#include "engine/options/option_table.h"
#include "engine/train/own_inputs.h"

namespace vernier::nn {
namespace {

std::vector<std::string_view> training_keys() {
    using enum OptionGroup;
    std::vector<std::string_view> keys;
    for (const OptionSpec& spec : option_table()) {
        if (spec.is_in({Device, Seed, Job, Training, Tuning}) && !is_for_text(spec) && spec.key != "data" &&
            spec.key != "ranks") {
            keys.push_back(spec.key);
        }
    }
    return keys;
}

} // namespace

Trained train(const Net& net, const Arrays& data, const std::string& run, const Options& options) {
    RunOptions settings = run_options(options, training_keys());
    settings.out = run;
    // So that a mistake is reported in the caller's terms, and not in those of the files that follow.
    const Examples checked(network::schema_of(network::infer_shapes(net.data().network), Purpose::Train), stored(data));

    OwnInputs inputs(run, "inputs");
    net.save(settings.model = inputs.path(graph_file));
    save(data, settings.data = inputs.path("data.safetensors"));
    Warnings monitor;
    const TrainResult result = vernier::train(settings, monitor);
    return {result.steps, result.loss, result.saved_validation_loss(), result.model};
}

} // namespace vernier::nn
