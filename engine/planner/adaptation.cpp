#include "engine/planner/adaptation.h"

#include "engine/core/strings.h"
#include "engine/models/lora.h"

namespace vernier {
namespace {

std::set<std::string> targets_of(const RunOptions& options, const DecoderConfig& config) {
    try {
        return choose_linear_layers(config, comma_separated(options.lora_targets));
    } catch (const Error& error) {
        throw error.at("--lora-targets");
    }
}

void require_agreement(const RunOptions& options, const Lora& stored, const DecoderConfig& config) {
    if (options.lora.value_or(stored.rank) != stored.rank ||
        options.lora_alpha.value_or(stored.alpha) != stored.alpha ||
        (!options.lora_targets.empty() && targets_of(options, config) != stored.modules)) {
        throw bad_input("{}: this adapter has rank {} and alpha {} on {} layers, which --lora, --lora-alpha and "
                        "--lora-targets cannot change; leave them out to train it further, or merge it with `vernier "
                        "export` to add another",
                        options.adapter, stored.rank, stored.alpha, stored.modules.size());
    }
}

Frozen frozen_among(const Freezing& freezing, const std::vector<ParameterSpec>& parameters, bool has_adapters) {
    if (!has_adapters && freezing.globs.empty()) {
        if (freezing.dtype) {
            throw bad_input("--frozen-dtype applies only with --lora, --adapter or --freeze");
        }
        return {};
    }
    try {
        return freeze(parameters, freezing.globs, freezing.dtype);
    } catch (const Error& error) {
        throw error.at("--freeze");
    }
}

} // namespace

void settle_lora(RunOptions& options, LanguageModel& model, Monitor& monitor) {
    Lora lora;
    if (const std::optional<Lora>& stored = model.config().lora) {
        options.adapter = model.files().adapter()->name();
        require_agreement(options, *stored, model.config());
        lora = *stored;
        if (model.files().is_lone_config()) {
            monitor.warn(fmt::format("{}: the adapter's base has random weights, so --seed must be the one that it was "
                                     "trained with",
                                     options.adapter));
        }
    } else if (options.lora) {
        lora = {.rank = *options.lora,
                .alpha = options.lora_alpha.value_or(2 * *options.lora),
                .modules = targets_of(options, model.config())};
    } else if (options.lora_alpha || options.lora_dropout || !options.lora_targets.empty()) {
        throw bad_input("--lora-alpha, --lora-dropout and --lora-targets apply only with --lora");
    } else {
        return;
    }
    lora.dropout = options.lora_dropout.value_or(lora.dropout);
    options.lora = lora.rank;
    options.lora_alpha = lora.alpha;
    options.lora_dropout = lora.dropout;
    model.set_lora(std::move(lora));
}

Frozen frozen_parameters(const Freezing& freezing, const Model& model) {

    const std::vector<ParameterSpec> parameters = model.parameters();
    Frozen frozen = frozen_among(freezing, parameters, std::ranges::any_of(parameters, &ParameterSpec::is_adapter));
    for (const ParameterSpec& spec : parameters) {
        if (spec.is_state) {
            frozen[spec.name] = DType::F32;
        }
    }
    return frozen;
}

} // namespace vernier
